import type { ColumnMatrix } from './column-matrix.js';

/** The rotation that takes a pair (x, y) to (length, 0). */
export interface Rotation {
  readonly cos: number;
  readonly sin: number;
  readonly length: number;
}

/** The pair is brought near 1 first, so that cos² + sin² is 1 even if it is subnormal. */
export function rotationOf(x: number, y: number): Rotation {
  const greatest = Math.max(Math.abs(x), Math.abs(y));
  const a = greatest === 0 ? 1 : x / greatest;
  const b = greatest === 0 ? 0 : y / greatest;
  const length = Math.sqrt(a * a + b * b);
  return { cos: a / length, sin: b / length, length: length * greatest };
}

/** Rotates the pair of columns `first` and `second`. */
export function rotateColumns(a: ColumnMatrix, first: number, second: number, cos: number, sin: number): void {
  const { cells, rows } = a;
  for (let i = first * rows, j = second * rows, end = i + rows; i < end; i++, j++) {
    const x = cells[i]!;
    const y = cells[j]!;
    cells[i] = cos * x + sin * y;
    cells[j] = cos * y - sin * x;
  }
}
