import { bytesOf, isInexact, z } from '@opyard/core';
import type { Family } from '../family.js';
import { defineReduction, loadAs, overAxes, totalDType } from './define.js';

const withDType = overAxes.extend({
  dtype: z.dtype().optional().describe('The dtype to accumulate in, and of the result.'),
});

const [Sum, sum] = defineReduction({
  name: 'Sum',
  doc: 'The sum over axes. Integers accumulate in 64 bits, and floats in blocks.',
  config: withDType,
  dtype: (x, { dtype }) => dtype ?? totalDType(x.dtype),
  reduce: (_, __, { dtype }) => ({ load: loadAs(dtype), code: '(a, b) => a + b', identity: 0 }),
  examples: [
    {
      inputs: [
        [
          [1, 2],
          [3, 4],
        ],
      ],
      config: { axis: 0 },
      outputs: [[4, 6]],
    },
  ],
});

const [Mean, mean] = defineReduction({
  name: 'Mean',
  doc: 'The mean over axes. Integers give float64.',
  config: withDType,
  dtype: (x, { dtype }) => dtype ?? (isInexact(x.dtype) ? x.dtype : 'float64'),
  reduce(x, _, { dtype, count }) {
    // 64 bits hold the sum of narrower integers exactly, and adding them is cheaper than adding floats.
    const exact = isInexact(dtype) && !isInexact(x.dtype) && bytesOf(x.dtype) < 8;
    const load = loadAs(exact ? totalDType(x.dtype) : dtype);
    return { load, code: '(a, b) => a + b', store: '(sum) => sum / count', constants: { count }, identity: 0 };
  },
  examples: [
    {
      inputs: [
        [
          [1, 2],
          [3, 4],
        ],
      ],
      config: { axis: 1 },
      outputs: [[1.5, 3.5]],
    },
  ],
});

const extreme = (name: 'Min' | 'Max', which: string, expected: number) =>
  defineReduction({
    name,
    doc: `The ${which} element over axes. A NaN wins.`,
    config: overAxes,
    dtype: (x) => x.dtype,
    reduce: () => ({ code: `(a, b) => ${name.toLowerCase()}(a, b)` }),
    examples: [{ inputs: [[2, 9, -1]], outputs: [expected] }],
  });

const [Min, min] = extreme('Min', 'least', -1);
const [Max, max] = extreme('Max', 'greatest', 9);

export { Max, Mean, Min, Sum };

export const totals = { functions: { Sum, Mean, Min, Max }, kernels: [sum, mean, min, max] } satisfies Family;
