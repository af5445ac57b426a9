// Passes over the entries of a matrix, before or after LAPACK's work.
import type { Matrix } from '../library/lapack.js';
import { Unsuitable } from './batch.js';

/** Refuses a matrix of this greatest magnitude if it is not finite: an iteration on it might never end. */
export function expectFinite(greatest: number): void {
  if (!Number.isFinite(greatest)) throw new Unsuitable('holds NaN or an infinity');
}

/** The real and the imaginary part of each entry on the diagonal. */
export function diagonalOf({ cells, rows, columns, parts }: Matrix): [number, number][] {
  return Array.from({ length: Math.min(rows, columns) }, (_, k) => {
    const at = k * (rows + 1) * parts;
    return [cells[at]!, parts === 2 ? cells[at + 1]! : 0];
  });
}

/** Sets the diagonal to ones. */
export function setUnitDiagonal({ cells, rows, columns, parts }: Matrix): void {
  for (let k = 0; k < Math.min(rows, columns); k++) cells[k * (rows + 1) * parts] = 1;
}

/** Leaves of a Hermitian matrix what is to be read: one triangle, without the imaginary parts of the diagonal. */
export function keepTriangle({ cells, rows, parts }: Matrix, upper: boolean): void {
  for (let j = 0; j < rows; j++) {
    const [start, diagonal, end] = [j * rows * parts, j * (rows + 1) * parts, (j + 1) * rows * parts];
    if (upper) cells.fill(0, diagonal + 1, end);
    else cells.fill(0, start, diagonal).fill(0, diagonal + 1, diagonal + parts);
  }
}

/** Copies the first rows of each column, as many as both matrices have. */
export function copyRows(from: Matrix, to: Matrix): void {
  const length = Math.min(from.rows, to.rows) * from.parts;
  for (let j = 0; j < to.columns; j++) {
    const start = j * from.rows * from.parts;
    to.cells.set(from.cells.subarray(start, start + length), j * to.rows * to.parts);
  }
}
