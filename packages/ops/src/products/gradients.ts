import { sameShape, sizeOf, type BufferArg, type Tensor } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { gradientKernel } from '../gradient-kernel.js';
import { MatMul } from './matmul.js';

/** A factor of a product, which may be transposed. */
type Factor = readonly [Tensor | BufferArg, boolean];

const turned = ([x, transposed]: Factor): Factor => [x, !transposed];

/** A batch of matrices as one, joined along the axis that is summed. As a left factor, that is the columns. */
function joined([x, transposed]: Factor, isLeft: boolean): Factor {
  const tensor = 'tensor' in x ? x.tensor : x;
  const axes = [...tensor.shape.keys()];
  const stack = transposed === isLeft ? tensor : tensor.transpose([...axes.slice(0, -2), -1, -2]);
  return [stack.reshape([sizeOf(stack.shape.slice(0, -1)), stack.shape.at(-1)!]), isLeft];
}

const matMul = gradientKernel(MatMul, ([seed, first, second], give, { config, call, calc }) => {
  const [isRow, isColumn] = [first!.shape.length === 1, second!.shape.length === 1];
  const a: Factor = isRow ? [first!.tensor.reshape([1, first!.size]), false] : [first!, config.transposeA];
  const b: Factor = isColumn ? [second!.tensor.reshape([second!.size, 1]), false] : [second!, config.transposeB];
  const columns = isColumn ? [...seed!.shape, 1] : seed!.shape;
  const dy: Factor = [seed!.tensor.reshape(isRow ? columns.toSpliced(-1, 0, 1) : columns), false];
  const batch = dy[0].shape.slice(0, -2);

  /** The gradient of a factor that is `left @ right` before its own transposition. */
  const product =
    ([{ shape }, transposed]: Factor, left: Factor, right: Factor) =>
    (output: Tensor) => {
      let [p, q] = transposed ? [turned(right), turned(left)] : [left, right];
      // A matrix that the whole batch shares gets one long product, and no gradient for each member.
      const isShared = batch.length > 0 && shape.length === 2;
      if (isShared) [p, q] = [joined(p, true), joined(q, false)];
      const options = { transposeA: p[1], transposeB: q[1] };
      const isWhole = isShared || sameShape(shape.slice(0, -2), batch);
      if (isWhole && p[0].dtype === output.dtype && q[0].dtype === output.dtype)
        return calc(MatMul, [p[0], q[0]], [output.reshape(shape)], options);
      const [result] = call(MatMul, [p[0], q[0]], options);
      return isWhole ? result.reshape(output.shape) : result;
    };
  give(0, product(a, dy, turned(b)));
  give(1, product(b, turned(a), dy));
});

export const gradients = { functions: {}, kernels: [matMul] } satisfies FunctionGroup;
