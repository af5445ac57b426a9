import { QrDecomposition } from 'ml-matrix';
import { ColumnMatrix, identity } from './column-matrix.js';
import { multiplyOut, reflectColumns } from './reflections.js';
import { LEAST_NORMAL, magnitude, scale, toWorkingScale } from './scaling.js';
import { negate } from './vectors.js';

/**
 * What ml-matrix factors in place. Each step leaves of a dependent column only rounding errors, 2^-50 of what it was,
 * until it is subnormal. ml-matrix then divides it by a length of a few bits, and q is no longer orthogonal. So here
 * subnormals are stored as zero.
 */
class Workspace extends ColumnMatrix {
  override clone(): this {
    return this;
  }

  override set(row: number, column: number, value: number): this {
    this.cells[column * this.rows + row] = Math.abs(value) < LEAST_NORMAL ? 0 : value;
    return this;
  }
}

/** The factors of a finite matrix, which is overwritten. q has `inner` columns. */
export function qr(a: ColumnMatrix, inner: number): [q: ColumnMatrix, r: ColumnMatrix] {
  const count = Math.min(a.rows, a.columns);
  // Scaling a column of a scales that of r, and leaves q as it is.
  const exponents = Array.from({ length: a.columns }, (_, j) => toWorkingScale(a.column(j)));
  // ml-matrix only factors matrices that are not wide, so the other columns are reflected below.
  const workspace = new Workspace(a.rows, count, a.cells);
  for (let j = 0; j < count; j++) for (let i = 0; i < a.rows; i++) workspace.set(i, j, a.get(i, j));
  const diagonal = new QrDecomposition(workspace).upperTriangularMatrix.diag();
  const reflectors = diagonal.map((_, k) => a.column(k, k));
  for (const v of reflectors) reflectColumns(v, a, count);

  const q = multiplyOut(reflectors, identity(a.rows, inner));
  const r = new ColumnMatrix(inner, a.columns);
  diagonal.forEach((head, k) => {
    // LAPACK leaves alone a column that has only zeros below the diagonal, where ml-matrix reflects it.
    const sign = head !== 0 && magnitude(a.column(k, k + 1)) === 0 ? -1 : 1;
    if (sign < 0) negate(q.column(k));
    for (let j = k; j < a.columns; j++) r.set(k, j, 0 + sign * (j === k ? head : a.get(k, j)));
  });
  exponents.forEach((exponent, j) => scale(r.column(j), exponent));
  return [q, r];
}
