import { bytesOf, isInexact, kindOf, z } from '@opyard/core';
import { loadAs, meanDType, summing, totalDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { defineReduction, overAxes } from './define.js';

const withDType = overAxes.extend({
  dtype: z.dtype().optional().describe('The dtype to accumulate in, and of the result.'),
});

const MATRIX = [
  [1, 2],
  [3, 4],
];

const [Sum, sum] = defineReduction({
  name: 'Sum',
  doc: 'The sum over axes. Integers accumulate in 64 bits, and floats in blocks.',
  config: withDType,
  dtype: (x, { dtype }) => dtype ?? totalDType(x.dtype),
  reduce: (_, __, { dtype }) => ({ ...summing(dtype), load: loadAs(dtype) }),
  gradient: 'auto',
  examples: [{ inputs: [MATRIX], config: { axis: 0 }, outputs: [[4, 6]] }],
});

const [Prod, prod] = defineReduction({
  name: 'Prod',
  doc: 'The product over axes. Integers accumulate in 64 bits.',
  config: withDType,
  dtype: (x, { dtype }) => dtype ?? totalDType(x.dtype),
  reduce: (_, __, { dtype }) => ({ load: loadAs(dtype), code: '(a, b) => a * b', identity: 1 }),
  gradient: 'auto',
  examples: [{ inputs: [[2, 3, -4]], outputs: [-24] }],
});

const [Mean, mean] = defineReduction({
  name: 'Mean',
  doc: 'The mean over axes. Integers give float64.',
  config: withDType,
  dtype: (x, { dtype }) => dtype ?? meanDType(x.dtype),
  reduce(x, _, { dtype, count }) {
    // 64 bits hold the sum of narrower integers exactly, and adding them is cheaper than adding floats.
    const exact = kindOf(dtype) === 'float' && !isInexact(x.dtype) && bytesOf(x.dtype) < 8;
    const load = loadAs(exact ? totalDType(x.dtype) : dtype);
    return { ...summing(dtype), load, store: '(sum) => (sum + 0) / count', constants: { count } };
  },
  gradient: 'auto',
  examples: [{ inputs: [MATRIX], config: { axis: 1 }, outputs: [[1.5, 3.5]] }],
});

const extreme = (name: 'Min' | 'Max', which: string, expected: number) =>
  defineReduction({
    name,
    doc: `The ${which} element over axes. A NaN wins.`,
    config: overAxes,
    dtype: (x) => x.dtype,
    reduce: () => ({ code: `(a, b) => ${name.toLowerCase()}(a, b)` }),
    gradient: 'auto',
    examples: [{ inputs: [[2, 9, -1]], outputs: [expected] }],
  });

const [Min, min] = extreme('Min', 'least', -1);
const [Max, max] = extreme('Max', 'greatest', 9);

const quantifier = (name: 'All' | 'Any', which: string, operator: string) =>
  defineReduction({
    name,
    doc: `Whether ${which} element over axes is other than zero. NaN is.`,
    config: overAxes,
    dtype: () => 'bool',
    reduce: () => ({ load: loadAs('bool'), code: `(a, b) => a ${operator} b`, identity: name === 'All' }),
    examples: [{ inputs: [[2, 0, -1]], outputs: [name === 'Any'] }],
  });

const [All, all] = quantifier('All', 'every', '&');
const [Any, any] = quantifier('Any', 'some', '|');

export { All, Any, Max, Mean, Min, Prod, Sum };

export const totals = {
  functions: { Sum, Prod, Mean, Min, Max, All, Any },
  kernels: [sum, prod, mean, min, max, all, any],
} satisfies FunctionGroup;
