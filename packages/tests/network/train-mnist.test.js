import test from 'ava';
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const main = fileURLToPath(new URL('../../../examples/train-mnist/main.js', import.meta.url));
const run = (flags) => promisify(execFile)(process.execPath, [main, ...flags.split(' ')]);

// A software adapter is slow, so it sees few images. Guessing would score 10%.
for (const { device, images, least } of [
  { device: 'cpu', images: 3200, least: 90 },
  { device: 'gpu', images: 448, least: 55 },
]) {
  test.serial(`the MNIST example learns, with flat memory, on ${device}`, async (t) => {
    const { stdout } = await run(`--device ${device} --epochs 2 --train ${images} --test 300`);
    const [first, second] = Array.from(stdout.matchAll(/#\] loss (\S+), (\d+) bytes/g), ([, loss, bytes]) => ({
      loss,
      bytes,
    }));
    t.true(Number(second.loss) < Math.log(10), stdout);
    t.is(second.bytes, first.bytes);
    t.true(Number(/Accuracy: (\S+)% of 300/.exec(stdout)[1]) >= least, stdout);
  });
}

test('the MNIST example refuses a count that it has no images for', async (t) => {
  await t.throwsAsync(run('--train 60001'), { message: /--train takes a whole number from 64 to 60000/ });
});
