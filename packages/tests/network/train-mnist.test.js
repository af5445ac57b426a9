import test from 'ava';
import { run } from '../support/cli.js';

const EXAMPLE = ['examples/train-mnist/main.js', '--network', 'packages/tests/network/small-network.json'];
const train = (flags) => run(process.execPath, [...EXAMPLE, ...flags.split(' ')]);

// The network is small, for the sake of software adapters. Guessing would score 10%.
for (const device of ['cpu', 'gpu']) {
  test.serial(`the MNIST example learns, with flat memory, on ${device}`, async (t) => {
    const { status, stdout, stderr } = await train(`--device ${device} --epochs 2 --train 960 --test 300`);
    t.is(status, 0, stderr);
    const [first, second] = Array.from(stdout.matchAll(/#\] loss (\S+), (\d+) bytes/g), ([, loss, bytes]) => ({
      loss,
      bytes,
    }));
    t.true(Number(second.loss) < Math.log(10), stdout);
    t.is(second.bytes, first.bytes);
    t.true(Number(/Accuracy: (\S+)% of 300/.exec(stdout)[1]) >= 75, stdout);
  });
}

test('the MNIST example refuses a count that it has no images for', async (t) => {
  const { status, stderr } = await train('--train 60001');
  t.not(status, 0);
  t.regex(stderr, /--train takes a whole number from 16 to 60000/);
});
