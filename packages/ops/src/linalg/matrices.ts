// The arguments of linear algebra: the last two axes are a matrix, and those before them a batch.
import { OpyardError, dtypesOfKind, formatSpec, kindOf, type DType, type Shape, type TensorSpec } from '@opyard/core';

/** The dtypes of a decomposition that has no complex form. As in NumPy, there is no float16. */
export const REAL_MATRICES: readonly DType[] = ['float32', 'float64', ...dtypesOfKind('bool', 'int', 'uint')];

/** The dtypes of all other linear algebra. */
export const MATRICES: readonly DType[] = [...REAL_MATRICES, ...dtypesOfKind('complex')];

/** Complex if any input is; of single precision if all are, and otherwise of double. */
export function resultDType(...inputs: TensorSpec[]): DType {
  const other = inputs.find(({ dtype }) => !MATRICES.includes(dtype));
  if (other) throw new OpyardError('DTYPE_MISMATCH', `It takes no ${other.dtype}. Convert it with Cast.`);
  const single = inputs.every(({ dtype }) => dtype === 'float32' || dtype === 'complex64');
  if (inputs.some(({ dtype }) => kindOf(dtype) === 'complex')) return single ? 'complex64' : 'complex128';
  return single ? 'float32' : 'float64';
}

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

/** A 2 by 2 matrix, for examples. */
export const twoByTwo = (...data: number[]) => ({ shape: [2, 2], data });
