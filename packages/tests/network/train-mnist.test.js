import test from 'ava';
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const main = fileURLToPath(new URL('../../../examples/train-mnist/main.js', import.meta.url));
const small = fileURLToPath(new URL('small-network.json', import.meta.url));
const run = (flags) => promisify(execFile)(process.execPath, [main, '--network', small, ...flags.split(' ')]);

// The network is small, for the sake of software adapters. Guessing would score 10%.
for (const device of ['cpu', 'gpu']) {
  test.serial(`the MNIST example learns, with flat memory, on ${device}`, async (t) => {
    const { stdout } = await run(`--device ${device} --epochs 2 --train 960 --test 300`);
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
  await t.throwsAsync(run('--train 60001'), { message: /--train takes a whole number from 16 to 60000/ });
});
