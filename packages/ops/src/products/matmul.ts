import {
  BufferArg,
  OpyardError,
  broadcastShapes,
  defineFunction,
  formatSpec,
  isInexact,
  kernel,
  promote,
  resultType,
  z,
} from '@opyard/core';
import type { ConfigOutput, DType, Shape, Tensor, TensorSpec } from '@opyard/core';
import { summing, workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { checkAssignable } from '../movement/parts.js';
import { Reduce } from '../primitives/functions.js';

/** The matrix product. */
export const MatMul = defineFunction({
  name: 'MatMul',
  doc: "The matrix product, as NumPy's matmul: a vector counts as a row or a column, and batches broadcast.",
  inputs: ['a', 'b'],
  outputs: ['y'],
  config: z.object({
    transposeA: z.boolean().default(false).describe('Swaps the last two axes of a.'),
    transposeB: z.boolean().default(false).describe('Swaps the last two axes of b.'),
    dtype: z
      .dtype()
      .optional()
      .describe("The result's dtype, which the sums are at least as wide as; the inputs' if left out."),
  }),
  infer([a, b], { transposeA, transposeB, dtype = resultType(a, b) }) {
    if (a.shape.length === 0 || b.shape.length === 0) {
      throw new OpyardError('SHAPE_MISMATCH', 'Its inputs need at least one axis. Scale by a scalar with Multiply.');
    }
    const [left, right] = [swapped(a.shape, transposeA), swapped(b.shape, transposeB)];
    const [inner, otherInner] = [left.at(-1), right.at(right.length > 1 ? -2 : -1)];
    if (inner !== otherInner) {
      const reason = `${formatSpec(a)} gives rows of ${inner}, but ${formatSpec(b)} gives columns of ${otherInner}.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    const batch = broadcastShapes(left.slice(0, -2), right.slice(0, -2));
    const [rows, columns] = [left.slice(-2, -1), right.length > 1 ? right.slice(-1) : []];
    const y = { shape: [...batch, ...rows, ...columns], dtype };
    for (const [name, x] of Object.entries({ a, b })) checkAssignable(name, x, y);
    if ((a.sparse ?? b.sparse) && dtype !== resultType(a, b))
      throw new OpyardError(
        'BAD_CONFIG',
        `With a sparse matrix, 'dtype' can only be that of the inputs, ${resultType(a, b)}.`,
      );
    return [y];
  },
  gradient: 'auto',
  examples: [
    {
      inputs: [
        [
          [1, 2],
          [3, 4],
        ],
        [5, 6],
      ],
      outputs: [[17, 39]],
    },
  ],
});

/** The dtype that a product of `a` and `b` is summed in, for a result of `dtype`. */
export function sumDType(a: TensorSpec, b: TensorSpec, dtype: DType): DType {
  const own = resultType(a, b);
  return workingDType(isInexact(own) ? (promote(own, dtype) as DType) : dtype);
}

function swapped(values: Shape, swap: boolean): Shape {
  return swap && values.length > 1 ? [...values.slice(0, -2), values.at(-1)!, values.at(-2)!] : values;
}

/** The arguments of a MatMul as views of shapes [...batch, m, k], [...batch, k, n] and [...batch, m, n]. */
export function asMatrices(
  a: Tensor,
  b: Tensor,
  y: Tensor,
  config: ConfigOutput<typeof MatMul.config>,
): [Tensor, Tensor, Tensor] {
  if (a.shape.length === 2 && b.shape.length === 2)
    return [config.transposeA ? a.T : a, config.transposeB ? b.T : b, y];
  const oriented = (x: Tensor, swap: boolean) => x.transpose(swapped([...x.shape.keys()], swap));
  const left = a.shape.length > 1 ? oriented(a, config.transposeA) : a.reshape([1, a.size]);
  const right = b.shape.length > 1 ? oriented(b, config.transposeB) : b.reshape([b.size, 1]);
  const batch = broadcastShapes(left.shape.slice(0, -2), right.shape.slice(0, -2));
  const batched = (x: Tensor) => x.broadcastTo([...batch, ...x.shape.slice(-2)]);
  return [batched(left), batched(right), y.reshape([...batch, left.shape.at(-2)!, right.shape.at(-1)!])];
}

const matMul = kernel(MatMul, 'any', {
  handles: HANDLES_ALL,
  plan([a, b], [{ dtype }]) {
    const wide = sumDType(a, b, dtype);
    return { ...summing(dtype), load: `(a, b) => ${wide}(a) * ${wide}(b)`, axis: -2, commutative: true, dtype };
  },
  calc(inputs, [{ mode, tensor }], { config, plan, calc }) {
    const [a, b, y] = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, tensor, config);
    calc(Reduce, [a.reshape([...a.shape, 1]), b.reshape(b.shape.toSpliced(-2, 0, 1))], [new BufferArg(y, mode)], plan);
  },
});

export const matrixProduct = { functions: { MatMul }, kernels: [matMul] } satisfies FunctionGroup;
