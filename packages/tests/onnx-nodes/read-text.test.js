import test from 'ava';
import { run } from '../support/cli.js';

/** What was drawn into the example's picture. */
const LINES = ['Harbour ferry', 'Next boat at 10:45', 'Tickets on board'];

for (const device of ['cpu', 'gpu']) {
  test.serial(`the example reads its picture on ${device}`, async (t) => {
    // Here the time goes to running shaders, so they are optimised.
    const env = { ...process.env, GALLIVM_PERF: '' };
    const { status, stdout, stderr } = await run(process.execPath, ['examples/read-text/main.js', '--device', device], {
      env,
    });
    t.is(status, 0, stderr);
    t.deepEqual(stdout.trim().split('\n'), LINES);
  });
}
