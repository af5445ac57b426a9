import { bytesOf, input } from '../harness/inputs.js';
import { alone, sideFor, sum } from '../jobs/arrays.js';

const BYTES_PER_MS = 7e6;

export default {
  title: 'An int64 sum, and moving data to and from the GPU beside `TypedArray.set` on the host',
  jobs({ device, scale }) {
    if (device !== 'gpu') return [];
    const side = sideFor(scale);
    const square = input([side, side]);
    const bytes = bytesOf(square);
    const copy = { inputs: [square], bytes, expected: (a) => a };
    const transfer = { ...copy, versus: 'host-copy', target: { ms: bytes / BYTES_PER_MS } };
    const exactSum = sum(input([side, side], { dtype: 'int64' }));
    return [
      { name: 'sum-int64', ...alone(exactSum), torch: exactSum.torch, target: { ms: 0.22 } },
      {
        // A transfer makes one such copy, into or out of mapped memory, so this is as fast as it can be.
        name: 'host-copy',
        ...copy,
        opyard: {
          before: async (_, x) => [new Float32Array(x.size), await x.read()],
          run: (_, into, values) => into.set(values),
          after: (_, __, into) => into,
        },
      },
      {
        name: 'write-async',
        ...transfer,
        opyard: {
          before: async (rt, x) => [rt.zeros(x.shape, { device }), await x.read()],
          run: (_, target, values) => target.writeAsync(values),
          after: (_, __, target) => target,
        },
      },
      {
        name: 'read-into',
        ...transfer,
        opyard: {
          before: (_, x) => [x, new Float32Array(x.size)],
          run: (_, x, into) => x.read(into),
          after: (_, __, ___, into) => into,
        },
      },
      {
        name: 'scalar-read-back',
        ...sumReadBack(),
        repeat: 100,
        target: { ms: 0.15 },
      },
    ];
  },
};

/** A small sum, and the wait for its value. */
function sumReadBack() {
  const { inputs, expected, tolerance } = sum(input([16, 16]));
  async function opyard(rt, x) {
    const [total] = rt.call('Sum', [x]);
    const value = await total.read();
    total.dispose();
    return value;
  }
  return { inputs, expected, tolerance, opyard, torch: 'a.sum().cpu()' };
}
