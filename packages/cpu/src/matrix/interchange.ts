import { BufferArg, OpyardError, type StorageOptions, type Tensor, type Workspace } from '@opyard/core';
import { Matrix, type AbstractMatrix } from 'ml-matrix';

/** A tensor with a copy of an ml-matrix matrix: float64, so that nothing is rounded, unless told. */
export function fromMatrix(rt: Workspace, matrix: AbstractMatrix, options: StorageOptions = {}): Tensor {
  if (typeof matrix?.to1DArray !== 'function')
    throw new OpyardError('BAD_ARGUMENT', 'fromMatrix takes an ml-matrix matrix.');
  const flat = (options.order === 'F' ? matrix.transpose() : matrix).to1DArray();
  return rt.tensor(Float64Array.from(flat), { ...options, shape: [matrix.rows, matrix.columns] });
}

/** A copy of a rank 2 CPU tensor, as an ml-matrix Matrix. */
export function toMatrix(tensor: Tensor): Matrix {
  return new Matrix(new BufferArg(tensor).matrix('cpu'));
}
