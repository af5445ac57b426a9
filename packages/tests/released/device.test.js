// The example device as it was released has no teams. Every Function that it had then must still run on it.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { createRuntime } from 'opyard';
import * as ops from 'opyard/ops';
import { agree } from '../support/agree.js';
import { scratchFolder } from '../support/scratch.js';
import { RELEASED, checkOut } from './checkout.js';

const FOLDER = 'examples/plugins/tracing-device';
const plugin = pathToFileURL(join(checkOut(RELEASED, [FOLDER], scratchFolder()), FOLDER, 'plugin.js'));
let rt;
test.before(async () => {
  rt = await createRuntime({ devices: ['cpu'], plugins: [(await import(plugin.href)).default] });
});

/** These had no portable kernel. */
const BY_HAND = 'Cholesky Det Eigh Inverse Qr Solve Svd Histogram OtsuThreshold Label'.split(' ');

function resultsOf(name, { inputs, config }, device) {
  return rt.scope((scope) => {
    function argumentOf(input) {
      if (input === null || typeof input !== 'object') return input;
      if (input.format) return scope.sparse({ ...input, device });
      const { data = input, dtype, shape } = input;
      return scope.tensor(data, { dtype, shape, device });
    }
    return Promise.all(scope.call(name, inputs.map(argumentOf), config, { device }).map((y) => y.read()));
  });
}

for (const { name, examples, shadowable } of Object.values(ops)) {
  if (!examples || shadowable || BY_HAND.includes(name)) continue;
  test.serial(`the released device gives the CPU's values for ${name}`, async (t) => {
    for (const example of examples) {
      const [found, expected] = [await resultsOf(name, example, 'trace'), await resultsOf(name, example, 'cpu')];
      found.forEach((values, i) => agree(t, values, expected[i], `output ${i}`, 1e-5));
    }
  });
}

test('a primitive that needs teams is refused on the released device', (t) => {
  const x = rt.tensor([1, 2], { device: 'trace' });
  t.throws(() => rt.call('Vectorize', [x], { signature: '(n)->()', code: '(x) => x.sum()' }), { code: 'NO_KERNEL' });
});
