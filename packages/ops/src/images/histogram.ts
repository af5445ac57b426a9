// Histogram, as NumPy computes it: edges first, then the bin between which edges each value lies.
import { OpyardError, bytesOf, defineFunction, kindOf, sizeOf, z } from '@opyard/core';
import type { DType, KernelContext, LazyCall, Tensor, TensorSpec } from '@opyard/core';
import { Accumulate, Generate, Reduce } from '../primitives/functions.js';
import { REAL_DTYPES } from './image.js';

const MAX_BINS = 2 ** 24;

/** Counts the values in each of some equal bins. */
export const Histogram = defineFunction({
  name: 'Histogram',
  doc: 'Counts the values in each of equal bins. The last bin includes its upper edge; values outside are not counted.',
  inputs: ['x'],
  outputs: ['counts'],
  dtypes: REAL_DTYPES,
  config: z.object({
    bins: z.int().min(1).max(MAX_BINS).default(256).describe('How many bins there are.'),
    range: z
      .tuple([z.number(), z.number()])
      .readonly()
      .optional()
      .describe('The lowest and the highest edge; the least and the greatest value if left out.'),
  }),
  infer(_, { bins, range }) {
    if (range && range[0] > range[1]) {
      throw new OpyardError('BAD_CONFIG', `'range' is [low, high], but ${range[0]} is above ${range[1]}.`);
    }
    return [{ shape: [bins], dtype: 'int64' }];
  },
  chunking: {
    calls: ([x], { bins, range }, call): TensorSpec[] => [
      countBetween(x, edgesOf(x.dtype, bins, range ?? extremesOf(x, call), call), call),
    ],
  },
  examples: [
    { inputs: [[0, 1, 1, 4, 9]], config: { bins: 3 }, outputs: [[3, 1, 1]] },
    { inputs: [[0, 1, 1, 4, 9]], config: { bins: 2, range: [1, 4] }, outputs: [[2, 1]] },
  ],
});

type Call = KernelContext['call'];

/** Calls a Function on tensors, or on arrays that are computed a chunk at a time. */
export type CallOn<Array> = (
  fn: Parameters<LazyCall>[0],
  inputs: readonly (Array | number)[],
  config: object,
) => Array[];

/** A kernel's `call`, for code that serves both. */
export const onTensors = (call: Call) => call as CallOn<Tensor>;

/** The least and the greatest element of a non-empty tensor, in one read. */
export function extremesOf<Array>(x: Array, call: CallOn<Array>): Array[] {
  return call(Reduce, [x], {
    commutative: true,
    load: '(x) => ({ low: x, high: x })',
    code: '(a, b) => ({ low: min(a.low, b.low), high: max(a.high, b.high) })',
    store: '(r) => [r.low, r.high]',
  });
}

/** The dtype in which values are compared with edges. float32 holds small integers, and is fast on a GPU. */
export const comparedAs = (dtype: DType): DType => (dtype === 'float32' || bytesOf(dtype) < 4 ? 'float32' : 'float64');

/**
 * The `bins + 1` edges between two scalar tensors or two numbers, rounded as `numpy.linspace` rounds them: at each step
 * if the limits are a float image's own, and otherwise once. For integers, each is the first integer of its bin.
 */
export function edgesOf<Array>(
  dtype: DType,
  bins: number,
  limits: readonly (Array | number)[],
  call: CallOn<Array>,
): Array {
  const [float, given] = [kindOf(dtype) === 'float', typeof limits[0] === 'number'];
  const limit = (name: string) => `float64(${given ? name : `${name}.at()`})`;
  const kernel = /* js */ `
    const rounded = (value) => float64(${float && !given ? dtype : 'float64'}(value));
    const widening = ${limit('input1')} === ${limit('input2')} ? 0.5 : 0;
    const [low, high] = [rounded(${limit('input1')} - widening), rounded(${limit('input2')} + widening)];
    check(isFinite(low) && isFinite(high), 'The image holds NaN or an infinity, so its range is not finite.');
    const [i] = input3;
    const step = rounded(rounded(high - low) / bins);
    const edge = i === bins ? high : rounded(rounded(rounded(i) * step) + low);
    return ${comparedAs(dtype)}(${float ? `${dtype}(edge)` : 'i === bins ? floor(edge) : ceil(edge)'});`;
  return call(Generate, limits, { shape: [bins + 1], constants: { bins }, code: { kernel } })[0]!;
}

/** Kernel code for the bin of a value; -1 outside the edges. Dividing nearly always gives it, but the edges decide. */
const binBetween = (edges: TensorSpec) => /* js */ `(element, edges) => {
    const value = ${edges.dtype}(element);
    const bins = edges.shape[0] - 1;
    const [low, high] = [edges.at(0), edges.at(bins)];
    if (!(value >= low && value <= high)) return int32(-1);
    let bin = min(int32((float32(value - low) / float32(high - low)) * bins), bins - 1);
    if (value < edges.at(bin) || (value >= edges.at(bin + 1) && bin < bins - 1)) {
      bin = 0;
      for (let step = 1 << (31 - Math.clz32(bins)); step > 0; step >>= 1) {
        if (bin + step < bins && edges.at(bin + step) <= value) bin += step;
      }
    }
    return bin;
  }`;

/** The bin of each element, as a flat int32 tensor; -1 outside the edges. */
export function binsOf(x: Tensor, edges: Tensor, call: Call): Tensor {
  const code = `(values, edges, [i]) => (${binBetween(edges)})(values.at(i), edges)`;
  return call(Generate, [x.reshape([x.size]), edges], { shape: [x.size], code })[0]!;
}

/** How many elements of an array of any size lie between each two edges. */
export function countBetween(x: TensorSpec, edges: TensorSpec, call: LazyCall): TensorSpec {
  const code = `(x, edges) => ({ at: (${binBetween(edges)})(x, edges), value: 1 })`;
  return call(Accumulate, [x, edges], { shape: [edges.shape[0]! - 1], dtype: 'int64', tables: 1, code })[0];
}

/** How often the kernel code `binOf` gives each bin. */
export function tally<Array extends TensorSpec>(
  inputs: Array[],
  bins: number,
  binOf: string,
  call: CallOn<Array>,
): Array {
  const dtype = sizeOf(inputs[0]!.shape) < 2 ** 32 ? 'uint32' : 'int64';
  const code = `(...values) => ({ at: (${binOf})(...values), value: 1 })`;
  return call(Accumulate, inputs, { shape: [bins], dtype, code })[0]!;
}
