// Results whose size depends on the data: each is cut or padded to `size`, and comes with its true count.
import { OpyardError, bytesOf, defineFunction, kernel, rowMajorStrides, sizeOf, z } from '@opyard/core';
import type { Handles, TensorSpec } from '@opyard/core';
import { Cast, Copy } from '../elementwise/copy.js';
import type { FunctionGroup } from '../function-group.js';
import { SEARCH } from '../order/search.js';
import { Sort } from '../order/sort.js';
import { Generate, Map, Scan } from '../primitives/functions.js';

const bounded = z.object({
  size: z
    .int()
    .nonnegative()
    .optional()
    .describe('The length of the result, cut or padded with zeros; that of x if left out.'),
});

function countOf({ shape }: TensorSpec): TensorSpec {
  if (sizeOf(shape) >= 2 ** 31) throw new OpyardError('LIMIT', 'Its int32 count needs fewer than 2^31 elements.');
  return { shape: [], dtype: 'int32' };
}

/** The indices of the elements that are not zero. */
export const NonZero = defineFunction({
  name: 'NonZero',
  doc: "The index of each element that is not zero, a row for each as in NumPy's argwhere, and how many there are.",
  inputs: ['x'],
  outputs: ['indices', 'count'],
  config: bounded,
  infer: ([x], { size = sizeOf(x.shape) }) => [{ shape: [size, x.shape.length], dtype: 'int64' }, countOf(x)],
  examples: [
    {
      inputs: [[0, 5, 7]],
      outputs: [
        { data: [[1], [2], [0]], dtype: 'int64' },
        { data: 2, dtype: 'int32' },
      ],
    },
  ],
});

/** The distinct elements, sorted. */
export const Unique = defineFunction({
  name: 'Unique',
  doc: 'The distinct elements of x in ascending order, and how many there are. All NaNs count as one.',
  inputs: ['x'],
  outputs: ['values', 'count'],
  config: bounded,
  infer: ([x], { size = sizeOf(x.shape) }) => [{ shape: [size], dtype: x.dtype }, countOf(x)],
  examples: [{ inputs: [[3, 1, 3, 2]], outputs: [[1, 2, 3, 0], { data: 3, dtype: 'int32' }] }],
});

/** These kernels have read all of x before they write an output. */
const IN_TURN: Handles = { strided: true, overlap: true, wholeOutput: true };

const BITS_IN = /* js */ `
function bitsIn(word) {
  const pairs = word - ((word >> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >> 2) & 0x33333333);
  return int32((((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24);
}`;
const PACK = `(flags, [w]) => {
  let word = uint32(0);
  for (let bit = 0; bit < 32; bit++) word |= uint32(flags.at(32 * w + bit)) << bit;
  return word;
}`;
const RUNNING_COUNT = {
  load: `(word) => { ${BITS_IN} return bitsIn(word); }`,
  code: '(a, b) => a + b',
  commutative: true,
};
const TOTAL = 'seen.at(seen.shape[0] - 1)';
const KTH_FLAG = `(words, seen, [k]) => {
  ${SEARCH}
  ${BITS_IN}
  if (k >= ${TOTAL}) return int32(0);
  const w = countWhile(seen.shape[0], (i) => seen.at(i) <= k);
  const word = words.at(w), earlier = k - seen.at(w - 1);
  return 32 * w + countWhile(31, (bit) => bitsIn(word << uint32(31 - bit)) <= earlier);
}`;

const isFlags = ({ dtype, shape }: TensorSpec) => dtype === 'bool' && shape.length === 1;

/** The `accepts` of a NonZero kernel for a vector of bool, to which every other input is brought. */
export const takesFlags = ([x]: [TensorSpec]): true | string => isFlags(x) || 'it needs a vector of bool';

// Flags are packed 32 to a word, so the temporaries are smaller than they. A search in the words' running count finds
// the word of the k-th flag that is set, and a search in that word its bit.
const nonZeroOfFlags = kernel(NonZero, 'any', {
  handles: IN_TURN,
  accepts: takesFlags,
  calc(inputs, outputs, { call, calc }) {
    const [words] = call(Generate, [inputs.at(0)], { shape: [Math.ceil(inputs.at(0).size / 32)], code: PACK });
    const [seen] = call(Scan, [words], RUNNING_COUNT);
    calc(Generate, [words, seen], [outputs.at(0)], { shape: outputs.at(0).shape, dtype: 'int64', code: KTH_FLAG });
    calc(Generate, [seen], [outputs.at(1)], { shape: [], code: `(seen) => ${TOTAL}` });
  },
});

const UNRAVEL = '(flat) => truncDivide(int32(flat), stride) % length';

const nonZero = kernel(NonZero, 'any', {
  name: 'flatten',
  handles: IN_TURN,
  accepts: ([x]) => !isFlags(x) || 'x is a vector of bool already',
  calc(inputs, outputs, { config, call, calc }) {
    const [x, indices] = [inputs.at(0), outputs.at(0).tensor];
    const flags = (x.dtype === 'bool' ? x.tensor : call(Cast, [x], { dtype: 'bool' })[0]).reshape([x.size]);
    if (x.shape.length === 1) return calc(NonZero, [flags], outputs, config);
    const [flat, count] = call(NonZero, [flags], config);
    rowMajorStrides(x.shape).forEach((stride, axis) => {
      const constants = { stride, length: x.shape[axis]! };
      calc(Map, [flat.slice(null, 0)], [indices.slice(null, axis)], { constants, dtype: 'int64', code: UNRAVEL });
    });
    calc(Copy, [count], [outputs.at(1)]);
  },
});

const IS_FIRST = `(sorted, [i]) => {
  const x = sorted.at(i), before = sorted.at(i - 1);
  return i === 0 || (x !== before && !isNaN(before));
}`;

const unique = kernel(Unique, 'any', {
  handles: IN_TURN,
  calc(inputs, outputs, { call, calc }) {
    const x = inputs.at(0).tensor;
    const { shape, dtype } = outputs.at(0);
    const [sorted] = call(Sort, [x.reshape([x.size])]);
    const [isFirst] = call(Generate, [sorted], { shape: sorted.shape, code: IS_FIRST });
    // A narrow dtype has only so many values, and an int64 for each element would be eight times its size.
    const [firsts, count] = call(NonZero, [isFirst], { size: Math.min(shape[0]!, 256 ** bytesOf(dtype)) });
    const code = '(sorted, firsts, count, [k]) => sorted.at(k < count.at() ? int32(firsts.at(k, 0)) : -1)';
    calc(Generate, [sorted, firsts, count], [outputs.at(0)], { shape, dtype, code });
    calc(Copy, [count], [outputs.at(1)]);
  },
});

export const counted = {
  functions: { NonZero, Unique },
  kernels: [nonZeroOfFlags, nonZero, unique],
} satisfies FunctionGroup;
