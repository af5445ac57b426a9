// The order and the signs of eigenvectors and singular vectors are free, so they are fixed here.
import type { ColumnMatrix } from './column-matrix.js';

/** Whether the first entry of greatest magnitude is negative. */
export function pointsBackward(vector: Float64Array): boolean {
  let greatest = 0;
  for (let i = 0; i < vector.length; i++) if (Math.abs(vector[i]!) > Math.abs(greatest)) greatest = vector[i]!;
  return greatest < 0;
}

/** Negates `vector` in place, and leaves no -0. */
export function negate(vector: Float64Array): void {
  for (let i = 0; i < vector.length; i++) vector[i] = 0 - vector[i]!;
}

function swap(cells: Float64Array, i: number, j: number): void {
  const kept = cells[i]!;
  cells[i] = cells[j]!;
  cells[j] = kept;
}

/** Sorts `values` in place, and the first columns of each of `matrices` with them. */
export function sortTogether(values: Float64Array, order: 'ascending' | 'descending', matrices: ColumnMatrix[]): void {
  const sign = order === 'ascending' ? 1 : -1;
  // A selection sort, which swaps the fewest columns.
  for (let k = 0; k < values.length; k++) {
    let next = k;
    for (let j = k + 1; j < values.length; j++) if (sign * values[j]! < sign * values[next]!) next = j;
    if (next === k) continue;
    swap(values, k, next);
    for (const { cells, rows } of matrices) for (let i = 0; i < rows; i++) swap(cells, k * rows + i, next * rows + i);
  }
}
