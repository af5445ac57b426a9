import {
  CholeskyDecomposition,
  EigenvalueDecomposition,
  Matrix,
  QrDecomposition,
  SingularValueDecomposition,
} from 'ml-matrix';
import { Cholesky, Eigh, Qr, Svd } from '../index.js';
import { Unsuitable, overBatch } from './batches.js';

/** The symmetric matrix that has one triangle of `a`. */
function mirrored(a: Matrix, upper: boolean): Matrix {
  const symmetric = upper ? a.transpose() : a;
  for (let i = 0; i < a.rows; i++) for (let j = 0; j < i; j++) symmetric.set(j, i, symmetric.get(i, j));
  return symmetric;
}

/** The greatest magnitude in `a`. ml-matrix may never end on values that are not finite, or may lose them. */
function magnitude(a: Matrix): number {
  const greatest = a.to1DArray().reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  if (!Number.isFinite(greatest)) throw new Unsuitable('holds NaN or an infinity');
  return greatest;
}

/** Divides `a` by the power of two that it returns, which is exact and keeps squares of its entries in range. */
function rescale(a: Matrix): number {
  const scale = 2 ** Math.min(1023, Math.floor(Math.log2(magnitude(a) || 1)));
  a.div(scale);
  return scale;
}

/** `count` columns: those of `a`, then zeros. */
function withColumns(a: Matrix, count: number): Matrix {
  const result = new Matrix(a.rows, count);
  for (let j = 0; j < Math.min(count, a.columns); j++) result.setColumn(j, a.getColumn(j));
  return result;
}

/** A vector's sign is free, so it is fixed here: the first entry of greatest magnitude is positive. */
function pointsBackward(vector: number[]): boolean {
  return vector.reduce((greatest, value) => (Math.abs(value) > Math.abs(greatest) ? value : greatest)) < 0;
}

const negated = (values: number[]) => values.map((value) => 0 - value);

function cholesky(a: Matrix): Matrix {
  magnitude(a);
  const factored = new CholeskyDecomposition(a);
  if (!factored.isPositiveDefinite()) throw new Unsuitable('is not positive definite');
  return factored.lowerTriangularMatrix;
}

/** With `inner` columns in q. ml-matrix only factors matrices that are not wide, so other columns are projected. */
function qr(a: Matrix, inner: number): [Matrix, Matrix] {
  const scale = rescale(a);
  const factored = new QrDecomposition(withColumns(a, inner));
  const q = factored.orthogonalMatrix;
  const r = withColumns(factored.upperTriangularMatrix, a.columns);
  if (a.columns > inner) r.setSubMatrix(q.transpose().mmul(a.subMatrix(0, a.rows - 1, inner, a.columns - 1)), 0, inner);

  // LAPACK leaves alone a column that has only zeros below the diagonal, where ml-matrix reflects it.
  const { QR: reflectors } = factored as unknown as { QR: Matrix };
  for (let k = 0; k < inner; k++) {
    const [head, ...tail] = reflectors.getColumn(k).slice(k);
    if (head === 0 || tail.some(Boolean)) continue;
    q.setColumn(k, negated(q.getColumn(k)));
    r.setRow(k, negated(r.getRow(k)));
  }
  return [q, r.mul(scale)];
}

/** A square orthogonal matrix that begins with the given orthonormal columns. */
function completed(columns: Matrix): Matrix {
  if (columns.isSquare()) return columns;
  return new QrDecomposition(withColumns(columns, columns.rows)).orthogonalMatrix.setSubMatrix(columns, 0, 0);
}

function svd(a: Matrix, full: boolean): [Matrix, number[], Matrix] {
  if (a.isEmpty()) return [Matrix.eye(a.rows), [], Matrix.eye(a.columns)];
  const scale = rescale(a);
  const factored = new SingularValueDecomposition(a, { autoTranspose: true });
  const [u, v] = [factored.leftSingularVectors, factored.rightSingularVectors].map((each) =>
    full ? completed(each) : each,
  ) as [Matrix, Matrix];
  const values = factored.diagonal.map((value) => value * scale);
  for (let k = 0; k < u.columns; k++) {
    if (!pointsBackward(u.getColumn(k))) continue;
    for (const vectors of k < values.length ? [u, v] : [u]) vectors.setColumn(k, negated(vectors.getColumn(k)));
  }
  return [u, values, v.transpose()];
}

function eigh(a: Matrix): [number[], Matrix] {
  const scale = rescale(a);
  const { realEigenvalues, eigenvectorMatrix: vectors } = new EigenvalueDecomposition(a, { assumeSymmetric: true });
  for (let k = 0; k < a.columns; k++) {
    if (pointsBackward(vectors.getColumn(k))) vectors.setColumn(k, negated(vectors.getColumn(k)));
  }
  return [realEigenvalues.map((value) => value * scale), vectors];
}

/** The kernels of Cholesky, Qr, Svd and Eigh. */
export const decompositionKernels = [
  overBatch(Cholesky, ([a], { upper }, complex) => {
    // As in NumPy, the imaginary parts of the diagonal are not read.
    if (complex) for (let i = 0; i < a.rows; i += 2) a.set(i, i + 1, 0).set(i + 1, i, 0);
    const lower = cholesky(mirrored(a, upper));
    return [upper ? lower.transpose() : lower];
  }),
  overBatch(Qr, ([a], { mode }) => qr(a, mode === 'complete' ? a.rows : Math.min(a.rows, a.columns))),
  overBatch(Svd, ([a], { fullMatrices }) => svd(a, fullMatrices)),
  overBatch(Eigh, ([a], { upper }) => eigh(mirrored(a, upper))),
];
