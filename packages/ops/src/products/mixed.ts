// MatMul of inputs that are narrower than its sums. They are widened a piece at a time, so neither is copied whole.
import { BufferArg, bytesOf, isHalf, kernel, resultType, sizeOf, type Kernel, type Shape } from '@opyard/core';
import { HANDLES_ALL, needs, type FunctionGroup } from '../function-group.js';
import { Tiles } from '../primitives/functions.js';
import { MatMul, asMatrices, sumDType } from './matmul.js';
import { linesOf, multiplyInSlabs, prefersSlabs } from './slabs.js';

/** With fewer rows or columns than this, most of a block would be padding. */
const FEWEST_LINES = 4;
/** Below this, blocks leave a GPU idle, and its own kernel is the quicker even with a float32 copy to make. */
const FEWEST_HALF_LINES = 64;

/** The block of results for a product of this shape: large ones reuse more of what they read, if there are enough of them. */
export function blockFor(shape: Shape): [number, number] {
  const most = sizeOf(shape) >= 2 ** 22 ? 128 : 64;
  return shape.slice(-2).map((length) => Math.min(most, Math.max(8, 2 ** Math.ceil(Math.log2(length))))) as [
    number,
    number,
  ];
}

/** Keeps from a kernel the calls that ask for another dtype than their inputs promote to. */
export const inOwnDType = (given: Kernel): Kernel => ({
  ...given,
  accepts: (inputs, config, offer) =>
    offer.outputs[0]!.dtype === resultType(...(inputs as BufferArg[]))
      ? (given.accepts?.(inputs, config, offer) ?? true)
      : "it gives only its inputs' dtype",
});

const mixed = kernel(MatMul, 'any', {
  name: 'mixed',
  priority: 1,
  handles: { ...HANDLES_ALL, overlap: false },
  accepts([a, b], _, offer) {
    const [[y], inSlabs] = [offer.outputs, prefersSlabs(offer.device)];
    const isHalfBySingle = a.dtype !== b.dtype && [a, b].every(({ dtype }) => isHalf(dtype) || dtype === 'float32');
    if (!isHalfBySingle && y!.dtype === resultType(a, b))
      return 'it is for half precision by another float, or another dtype of result';
    if (a.size === 0 || b.size === 0) return 'there is nothing to multiply';
    if (Math.min(a.shape.length, b.shape.length) < 2 || Math.min(...y!.shape.slice(-2)) < (inSlabs ? 2 : FEWEST_LINES))
      return 'the result is too thin for blocks';
    if (inSlabs) return true;
    if (y!.dtype === resultType(a, b) && Math.min(...y!.shape.slice(-2)) < FEWEST_HALF_LINES)
      return 'there are too few blocks';
    if (bytesOf(sumDType(a, b, y!.dtype)) !== 4) return 'it sums in 32 bits';
    if (y!.shape.length > 4) return 'it takes at most two batch axes';
    return needs(Tiles, offer);
  },
  calc(inputs, outputs, context) {
    const { config, device, call, calc } = context;
    const { dtype, mode, tensor } = outputs.at(0);
    const [a, b, y] = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, tensor, config);
    const [T, [M, N], rank] = [sumDType(a, b, dtype), blockFor(y.shape), y.shape.length];
    if (prefersSlabs(device))
      return multiplyInSlabs(linesOf(a, -2, T, call), linesOf(b, -1, T, call), new BufferArg(y, mode), context);
    const code = `(a, b, at) => {
      let y = zeros([M, N], '${T}');
      for (let k = 0; k < a.shape[${rank - 1}]; k += K)
        y += dot(${T}(a.tile(at.with(${rank - 1}, k), [M, K])), ${T}(b.tile(at.with(${rank - 2}, k), [K, N])));
      return y;
    }`;
    const tile = [1, 1, M, N].slice(-rank);
    calc(Tiles, [a, b], [new BufferArg(y, mode)], {
      shape: y.shape,
      tile,
      sizes: { M, N, K: M * N > 4096 ? 16 : 32 },
      dtype,
      code,
    });
  },
});

export const mixedProduct = { functions: {}, kernels: [mixed] } satisfies FunctionGroup;
