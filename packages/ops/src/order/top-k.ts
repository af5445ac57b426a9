import {
  OpyardError,
  bytesOf,
  defineFunction,
  dtypesOfKind,
  formatSpec,
  kernel,
  kindOf,
  normalizeAxis,
  z,
} from '@opyard/core';
import type { DType } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { axisLast } from '../axis-last.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate, Map, Vectorize } from '../primitives/functions.js';
import { ArgSort } from './sort.js';

/** The greatest or least few. */
export const TopK = defineFunction({
  name: 'TopK',
  doc: 'The k greatest or least elements along an axis, in order, and their indices. The first of equals comes first, and NaN is greatest.',
  shadowable: true,
  inputs: ['x'],
  outputs: ['values', 'indices'],
  dtypes: dtypesOfKind('bool', 'int', 'uint', 'float'),
  config: z.object({
    k: z.int().nonnegative().describe('How many to give.'),
    axis: z.int().default(-1).describe('The axis to select along.'),
    largest: z.boolean().default(true).describe('With false, the least are given.'),
  }),
  infer([x], { k, axis: given }) {
    const axis = normalizeAxis(given, x.shape.length);
    if (k > x.shape[axis]!)
      throw new OpyardError('OUT_OF_RANGE', `Axis ${axis} of ${formatSpec(x)} has fewer than ${k} elements.`);
    const shape = x.shape.with(axis, k);
    return [x.dtype, 'int64' as const].map((dtype) => ({ shape, dtype }));
  },
  gradient: 'auto',
  examples: [
    { inputs: [[3, 9, -1, 9, 4]], config: { k: 3 }, outputs: [[9, 9, 4], { data: [1, 3, 4], dtype: 'int64' }] },
    { inputs: [[NaN, 9, -1]], config: { k: 2, largest: false }, outputs: [[-1, 9], { data: [2, 1], dtype: 'int64' }] },
  ],
});

/** One team sorts what it selects, so more than this are found sooner by sorting the whole row. */
const MOST_SELECTED = 256;

/** Kernel source for a key that falls as its argument rises. Negating would not do: NaN must become the least. */
export function reversing(dtype: DType): string {
  if (kindOf(dtype) !== 'float') return dtype === 'bool' ? '(x) => logicalNot(x)' : '(x) => ~x';
  const T = workingDType(dtype);
  const [I, sign] = [`int${8 * bytesOf(T)}`, 2n ** BigInt(8 * bytesOf(T) - 1)];
  return `(x) => {
    const bits = ${I}(toBits(${T}(x))), size = bits & ${I}(${sign - 1n}n);
    return where(isNaN(x), ${I}(-${sign}n), where(bits < 0, size, -size));
  }`;
}

const selecting = kernel(TopK, 'any', {
  handles: HANDLES_ALL,
  plan: (inputs, _, { config: { k, largest } }) => ({
    signature: '(n)->(k),(k)',
    sizes: { k },
    code: largest
      ? '(x) => { const [values, at] = x.topK(k); return [values, int64(at)]; }'
      : `(x) => {
          const key = ${reversing(inputs.at(0).dtype)}, at = key(x).topK(k)[1];
          return [build([k], (i) => x.at(at.at(i))), int64(at)];
        }`,
  }),
  calc(inputs, outputs, { config: { axis }, plan, calc }) {
    const rows = outputs.all.map((output) => axisLast(output, axis));
    if (rows[0]!.size > 0) calc(Vectorize, [axisLast(inputs.at(0), axis)], rows, plan);
  },
});

const GATHER = '(x, order, i) => [x.at(i.with(i.length - 1, int32(order.at(i)))), order.at(i)]';

const sorting = kernel(TopK, 'any', {
  name: 'sorted',
  handles: HANDLES_ALL,
  accepts: (_, { k }) => k > MOST_SELECTED || `it is for a k above ${MOST_SELECTED}`,
  calc(inputs, outputs, { config: { axis, largest }, call, calc }) {
    const [x, rows] = [axisLast(inputs.at(0), axis), outputs.all.map((output) => axisLast(output, axis))];
    const keys = largest ? call(Map, [x], { code: reversing(x.dtype) })[0] : x;
    calc(Generate, [x, ...call(ArgSort, [keys])], rows, { shape: rows[0]!.shape, code: GATHER });
  },
});

/** TopK, with its portable kernels. */
export const selection = { functions: { TopK }, kernels: [selecting, sorting] } satisfies FunctionGroup;
