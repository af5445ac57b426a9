// Passes over the entries of a matrix, before or after LAPACK's work.
import type { Matrix } from '../library/lapack.js';
import { Unsuitable } from './batch.js';

/** The greatest magnitude of a cell, or NaN if one is NaN. */
export function magnitude(cells: Float64Array): number {
  let greatest = 0;
  for (let i = 0; i < cells.length; i++) {
    const size = Math.abs(cells[i]!);
    if (size <= greatest) continue;
    if (Number.isNaN(size)) return NaN;
    greatest = size;
  }
  return greatest;
}

/** Refuses a matrix that is not finite, on which an iteration might never end. Gives its greatest magnitude. */
export function expectFinite({ cells }: Matrix): number {
  const greatest = magnitude(cells);
  if (!Number.isFinite(greatest)) throw new Unsuitable('holds NaN or an infinity');
  return greatest;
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

/** Copies to each column of `to` some rows of that column of `from`: those from a start to before an end. */
export function copyRows(from: Matrix, to: Matrix, rowsOf: (column: number) => readonly [number, number]): void {
  const { parts } = from;
  for (let j = 0; j < to.columns; j++) {
    const [start, end] = rowsOf(j);
    const rows = from.cells.subarray((j * from.rows + start) * parts, (j * from.rows + end) * parts);
    to.cells.set(rows, (j * to.rows + start) * parts);
  }
}

/** Copies the upper triangle, with the diagonal. */
export const copyUpper = (from: Matrix, to: Matrix): void =>
  copyRows(from, to, (column) => [0, Math.min(column + 1, to.rows)]);
