import { Det, Inverse, Solve } from '@opyard/ops';
import { LuDecomposition, Matrix } from 'ml-matrix';
import { Unsuitable, overBatch } from './batches.js';

/** `|triangle| |x|`, for the x that ends in 1 at `last` and that the rows before `last` of an upper triangle take to zero. */
function cancelledBy(triangle: Matrix, last: number): Float64Array {
  const x = new Float64Array(last + 1).fill(1);
  const sizes = new Float64Array(last);
  for (let i = last - 1; i >= 0; i--) {
    let [sum, size] = [0, 0];
    for (let k = i + 1; k <= last; k++) {
      const term = triangle.get(i, k) * x[k]!;
      sum += term;
      size += Math.abs(term);
    }
    x[i] = -sum / triangle.get(i, i);
    sizes[i] = size + Math.abs(sum);
  }
  return sizes;
}

/**
 * Elimination seldom leaves an exact zero in a singular matrix. So the pivot that lost most to cancellation also counts as
 * zero if one rounding of each term of `|L| |U|` could move it that far. Unlike a condition number, this ignores how rows
 * and columns are scaled.
 */
function isSingular(lu: LuDecomposition): boolean {
  if (lu.isSingular()) return true;
  const [lower, upper] = [lu.lowerTriangularMatrix, lu.upperTriangularMatrix];
  const losses = upper.diag().map((pivot, j) => {
    let cancelled = 0;
    for (let k = 0; k < j; k++) cancelled += Math.abs(lower.get(j, k) * upper.get(k, j));
    return cancelled / Math.abs(pivot);
  });
  const worst = losses.reduce((best, loss, j) => (loss > losses[best]! ? j : best), 0);
  const right = cancelledBy(upper, worst);
  const reach = cancelledBy(lower.transpose(), worst).reduce((sum, left, k) => sum + left * right[k]!, 0);
  return Number.isFinite(reach) && Math.abs(upper.get(worst, worst)) < (Number.EPSILON / 2) * reach;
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
