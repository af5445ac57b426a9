import test from 'ava';
import { run } from '../support/cli.js';
import { OUTPUTS } from './outputs.js';

for (const [name, lines] of Object.entries(OUTPUTS)) {
  test.serial(`the example ${name} prints its results`, async (t) => {
    const result = await run(process.execPath, [`examples/scenarios/${name}.js`]);
    t.deepEqual(result, { status: 0, stdout: `${lines.join('\n')}\n`, stderr: '' });
  });
}
