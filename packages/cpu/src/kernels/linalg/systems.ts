import { Det, Inverse, Solve } from '@opyard/ops';
import { LuDecomposition, Matrix } from 'ml-matrix';
import { Unsuitable, overBatch } from './batches.js';

/**
 * Elimination seldom leaves an exact zero in a singular matrix, so a pivot also counts as zero if it is within the
 * rounding error of the terms that cancelled to give it. Scaling rows or columns scales both sides of that test alike.
 */
function isSingular(lu: LuDecomposition): boolean {
  const [lower, upper] = [lu.lowerTriangularMatrix, lu.upperTriangularMatrix];
  return upper.diag().some((pivot, j) => {
    let cancelled = 0;
    for (let k = 0; k < j; k++) cancelled += Math.abs(lower.get(j, k) * upper.get(k, j));
    return pivot === 0 || Math.abs(pivot) < j * Number.EPSILON * cancelled;
  });
}

function solve(a: Matrix, b: Matrix): Matrix {
  const lu = new LuDecomposition(a);
  if (isSingular(lu)) throw new Unsuitable('is singular: its rows are linearly dependent, to within rounding');
  return lu.solve(b);
}

function determinant(a: Matrix): number {
  const lu = new LuDecomposition(a);
  const pivots = lu.upperTriangularMatrix.diag();
  if (pivots.includes(0) && pivots.every(Number.isFinite)) return 0;
  const product = lu.determinant;
  if (Number.isNaN(product) || (product !== 0 && Number.isFinite(product))) return product;
  // The running product may have left the range of float64 although the whole does not.
  const size = Math.exp(pivots.reduce((sum, pivot) => sum + Math.log(Math.abs(pivot)), 0));
  return product < 0 || Object.is(product, -0) ? -size : size;
}

export const systemKernels = [
  overBatch(Solve, ([a, b]) => [solve(a, b)]),
  overBatch(Inverse, ([a]) => [solve(a, Matrix.eye(a.rows))]),
  overBatch(Det, ([a]) => [[determinant(a)]]),
];
