// The arguments of linear algebra: the last two axes are a matrix, and those before them a batch.
import { OpyardError, broadcastShapes, dtypesOfKind, formatSpec, kindOf } from '@opyard/core';
import type { DType, Shape, TensorSpec } from '@opyard/core';

/** The dtypes of linear algebra. As in NumPy, there is no float16. */
export const MATRICES: readonly DType[] = ['float32', 'float64', ...dtypesOfKind('bool', 'int', 'uint', 'complex')];

/** Complex if any input is; of single precision if all are, and otherwise of double. */
export function resultDType(...inputs: TensorSpec[]): DType {
  const other = inputs.find(({ dtype }) => !MATRICES.includes(dtype));
  if (other) throw new OpyardError('DTYPE_MISMATCH', `It takes no ${other.dtype}. Convert it with Cast.`);
  const single = inputs.every(({ dtype }) => dtype === 'float32' || dtype === 'complex64');
  if (inputs.some(({ dtype }) => kindOf(dtype) === 'complex')) return single ? 'complex64' : 'complex128';
  return single ? 'float32' : 'float64';
}

/** The real dtype of the same precision, for singular values and the like. */
export const realResultDType = (...inputs: TensorSpec[]): DType =>
  ['float32', 'complex64'].includes(resultDType(...inputs)) ? 'float32' : 'float64';

/** The batch shape and the size of the matrices of `a`. */
export function matricesOf(a: TensorSpec): { batch: Shape; rows: number; columns: number } {
  if (a.shape.length < 2)
    throw new OpyardError('SHAPE_MISMATCH', `It needs a matrix or a batch of them, not ${formatSpec(a)}.`);
  return { batch: a.shape.slice(0, -2), rows: a.shape.at(-2)!, columns: a.shape.at(-1)! };
}

/** The same, for matrices that must be square. */
export function squaresOf(a: TensorSpec): { batch: Shape; size: number } {
  const { batch, rows, columns } = matricesOf(a);
  if (rows !== columns) throw new OpyardError('SHAPE_MISMATCH', `It needs square matrices, not ${formatSpec(a)}.`);
  return { batch, size: rows };
}

/** The batch that `a` and its right-hand sides `b` broadcast to, and the count of those: [k], or [] for one vector. */
export function systemsOf(a: TensorSpec, b: TensorSpec): { batch: Shape; sides: Shape } {
  const { batch, rows } = matricesOf(a);
  const [length, ...sides] = b.shape.slice(-2);
  if (length !== rows) {
    const reason = `With ${formatSpec(a)}, 'b' must be [${rows}] or [..., ${rows}, k], not ${formatSpec(b)}.`;
    throw new OpyardError('SHAPE_MISMATCH', reason);
  }
  return { batch: broadcastShapes(batch, b.shape.slice(0, -2)), sides };
}

/** A 2 by 2 matrix, for examples. */
export const twoByTwo = (...data: number[]) => ({ shape: [2, 2], data });
