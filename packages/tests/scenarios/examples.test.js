import test from 'ava';
import { run } from '../support/cli.js';

const sums = [0n, 1n, 2n].map((column) => 140n * (2n ** 53n + column) + (3n * 139n * 140n) / 2n).join(' ');
const shapes = 'over all, shapes [5,6] [4,6] [4,5] along z, y and x';
const handles = (type) => [`${type}: 128 by 32, the last row ends in 15.5`, `${type}: row 128 is OUT_OF_RANGE`];

const OUTPUTS = {
  'custom-reduction': [`cpu: ${sums}`, `gpu: ${sums}`],
  'stack-projections': [
    `min: 0 ${shapes}`,
    `max: 119 ${shapes}`,
    `sum: 7140 ${shapes}`,
    "the maximum projection's first row: 90 91 92 93 94 95",
    "each slice's sum: 435 1335 2235 3135",
  ],
  'generic-function': ['cpu: a CpuMatrix of 100 by 200', 'gpu: a GpuMatrix of 10 by 20'],
  'add-constant': ['order C: off by 0 and 0', 'order F: off by 0 and 0'],
  'matrix-handles': [...handles('cpu'), ...handles('gpu'), 'destroying a "none" handle is NO_ERROR'],
};

for (const [name, lines] of Object.entries(OUTPUTS)) {
  test.serial(`the example ${name} prints its results`, async (t) => {
    const result = await run(process.execPath, [`examples/scenarios/${name}.js`]);
    t.deepEqual(result, { status: 0, stdout: `${lines.join('\n')}\n`, stderr: '' });
  });
}
