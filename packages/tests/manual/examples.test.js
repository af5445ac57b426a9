import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { ROOT, run } from '../support/cli.js';

async function outputOf(t, example) {
  const { status, stdout, stderr } = await run(process.execPath, [`examples/${example}/main.js`]);
  t.is(status, 0, stderr);
  return stdout;
}

/** These have tests that check what they print. */
const TESTED = ['mnist-tour', 'train-mnist', 'decoder', 'read-text'];

for (const example of readdirSync(join(ROOT, 'examples'))) {
  if (TESTED.includes(example) || !existsSync(join(ROOT, 'examples', example, 'main.js'))) continue;
  test.serial(`examples/${example} runs`, (t) => outputOf(t, example));
}

test.serial("the tour finds MNIST's pixel sum, and that the devices agree", async (t) => {
  const output = await outputOf(t, 'mnist-tour');
  t.regex(output, /the sum is 1567298545; a plain loop gives 1567298545/);
  t.is(output.match(/they agree/g).length, 6);
});
