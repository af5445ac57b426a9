import { LuDecomposition, Matrix } from 'ml-matrix';
import { Det, Inverse, Solve } from '../index.js';
import { Unsuitable, overBatch } from './batches.js';
import { complexDeterminant, determinant } from './determinants.js';
import { isSingular } from './singularity.js';

function solve(a: Matrix, b: Matrix): Matrix {
  const lu = new LuDecomposition(a);
  if (isSingular(a, lu)) throw new Unsuitable('is singular: its rows are linearly dependent');
  return lu.solve(b);
}

/** The kernels of Solve, Inverse and Det. */
export const systemKernels = [
  overBatch(Solve, ([a, b]) => [solve(a, b)]),
  overBatch(Inverse, ([a]) => [solve(a, Matrix.eye(a.rows))]),
  overBatch(Det, ([a], _, complex) => [complex ? complexDeterminant(a) : [determinant(a)]]),
];
