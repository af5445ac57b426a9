import { kernel, type BufferArgs, type DType, type KernelContext } from '@opyard/core';
import { add, floatOf, load, mul, multiplyAdd, op, type Expr, type FunctionBuilder } from '@opyard/cpu';
import { asVolume, inDType, offsetsIn, type Border, type Volume } from '../image.js';
import { Convolve, Laplace } from '../functions.js';
import { arrayOf } from './arrays.js';
import { eachTap, runStencil } from './padding.js';
import { UNROLL } from './vectors.js';

function weightedSums(fn: FunctionBuilder, origin: Expr, vectors: number, { dtype }: { dtype: DType }): Expr[] {
  const float = floatOf(dtype);
  const totals = Array.from({ length: vectors }, () => fn.let(op('i32x4.splat', 0)));
  eachTap(fn, origin, (vector, at) => {
    const address = add(fn.word('weights'), mul(at, float.bytes / 4));
    const weight = fn.let(load(float.splat, address));
    totals.forEach((total, i) => fn.set(total, multiplyAdd(float.vector, weight, vector(i), total)));
  });
  return totals;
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
    code: { dtype, unroll: UNROLL, results: weightedSums },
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

const common = { name: 'wasm-stencil', handles: { wholeOutput: true } };

/** The kernels of Convolve and Laplace. */
export const convolveKernels = [
  kernel(Convolve, 'cpu', {
    ...common,
    calc(inputs, outputs, context) {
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
      const { shape } = inputs.at(0);
      // By how many axes an offset moves along.
      const weights = [-2 * shape.length, 1, 0, 0];
      const radii = shape.map(() => 1);
      const taps = offsetsIn(asVolume(radii, 0)).map(
        (offset) => [offset, weights[offset.filter(Boolean).length]!] as const,
      );
      weigh(taps, inputs, outputs, context);
    },
  }),
];
