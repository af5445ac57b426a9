import { kernel, type BufferArgs, type DType, type KernelContext } from '@opyard/core';
import { add, floatOf, load, mul, multiplyAdd, op, type Expr, type FunctionBuilder } from '@opyard/cpu';
import { asVolume, inDType, offsetsIn, type Border, type Volume } from '../image.js';
import { Convolve, Laplace } from '../functions.js';
import { inFloat64, isWideInteger } from '../wide-integers.js';
import { arrayOf } from '../../cpu-tensors.js';
import { eachTap, runStencil } from './padding.js';
import { UNROLL, VECTOR } from './vectors.js';

/** Many taps are summed in blocks of this size, to keep rounding small. */
const BLOCK = 128;

function weightedSums(
  fn: FunctionBuilder,
  origin: Expr,
  vectors: number,
  code: { dtype: DType; inBlocks: boolean },
): Expr[] {
  const float = floatOf(code.dtype);
  const zeros = (length: number) => Array.from({ length }, () => fn.let(op('i32x4.splat', 0)));
  const [totals, earlier] = [zeros(vectors), zeros(code.inBlocks ? vectors : 0)];
  const whole = (i: number) => op(`${float.vector}.add`, earlier[i]!, totals[i]!);
  eachTap(fn, origin, (vector, at) => {
    const address = add(fn.word('weights'), mul(at, float.bytes / 4));
    const weight = fn.let(load(float.splat, address));
    totals.forEach((total, i) => fn.set(total, multiplyAdd(float.vector, weight, vector(i), total)));
    if (!code.inBlocks) return;
    fn.if(op('i32.eqz', op('i32.and', at, 4 * BLOCK - 1)), () =>
      totals.forEach((total, i) => {
        fn.set(earlier[i]!, whole(i));
        fn.set(total, op('i32x4.splat', 0));
      }),
    );
  });
  return code.inBlocks ? totals.map((_, i) => whole(i)) : totals;
}

/** A weighted sum of neighbours. As in SciPy, a zero weight is no tap, so it hides even a NaN. */
function weigh(
  all: readonly (readonly [offset: Volume, weight: number])[],
  inputs: BufferArgs,
  outputs: BufferArgs,
  context: KernelContext<{ border: Border }>,
): void {
  const { dtype, tensor } = outputs.at(0);
  const taps = all.filter(([, weight]) => weight !== 0);
  const stencil = {
    code: { dtype, inBlocks: taps.length > 2 * BLOCK, unroll: UNROLL, results: weightedSums },
    border: context.config.border,
    offsets: taps.map(([offset]) => offset),
    weights: context.tensor(
      Float64Array.from(taps, ([, weight]) => weight),
      { dtype },
    ),
    cost: 1,
  };
  runStencil(stencil, inDType(inputs.at(0).tensor, dtype, context.call), tensor, context);
}

/** The sum of how far each tap lies above the first. Those are exact where the pixels are near each other. */
function rises(fn: FunctionBuilder, origin: Expr, vectors: number, code: { dtype: DType; taps: number }): Expr[] {
  const { vector: shape } = floatOf(code.dtype);
  const distanceOf = (tap: number) => fn.hoist(`tap ${tap}`, () => load('i32.load', fn.word('taps'), 4 * tap));
  const [centre, ...others] = Array.from({ length: code.taps }, (_, tap) => add(origin, distanceOf(tap)));
  return Array.from({ length: vectors }, (_, i) => {
    const middle = fn.let(load('v128.load', centre!, VECTOR * i));
    const each = others.map((address) => op(`${shape}.sub`, load('v128.load', address, VECTOR * i), middle));
    return fn.let(each.reduce((a, b) => op(`${shape}.add`, a, b)));
  });
}

const common = { name: 'wasm-stencil', handles: { wholeOutput: true } };

/** The kernels of Convolve and Laplace. */
export const convolveKernels = [
  kernel(Convolve, 'cpu', {
    ...common,
    calc(inputs, outputs, context) {
      if (isWideInteger(inputs.at(0).dtype)) return inFloat64(Convolve, inputs, outputs, context);
      const weights = inDType(inputs.at(1).tensor, outputs.at(0).dtype, context.call);
      const [depth, height, width] = asVolume(weights.shape);
      const taps = Array.from(arrayOf<Float64Array>(weights), (weight, k) => {
        const [z, y, x] = [Math.floor(k / width / height), Math.floor(k / width) % height, k % width];
        return [[(depth >> 1) - z, (height >> 1) - y, (width >> 1) - x], weight] as const;
      });
      weigh(taps, inputs, outputs, context);
    },
  }),
  kernel(Laplace, 'cpu', {
    ...common,
    calc(inputs, outputs, context) {
      if (isWideInteger(inputs.at(0).dtype)) return inFloat64(Laplace, inputs, outputs, context);
      const { dtype, shape, tensor } = outputs.at(0);
      const image = inDType(inputs.at(0).tensor, dtype, context.call);
      const around = offsetsIn(asVolume(Array<number>(shape.length).fill(1), 0));
      const offsets: Volume[] = [[0, 0, 0], ...around.filter((offset) => offset.filter(Boolean).length === 1)];
      // Engines issue all the loads of a turn first, so those must fit in the registers.
      const code = { dtype, taps: offsets.length, unroll: 2, results: rises };
      runStencil({ code, border: context.config.border, offsets, cost: 1 }, image, tensor, context);
    },
  }),
];
