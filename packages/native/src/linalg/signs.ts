// An eigenvector or singular vector is free up to a factor of magnitude 1. Eigh and Svd promise the one that makes its
// first entry of greatest magnitude real and positive.
import type { Matrix } from '../library/lapack.js';

/** Multiplies the entry that starts at a cell by `cos + i sin`, and leaves no -0. */
function turn({ cells, parts }: Matrix, at: number, cos: number, sin: number): void {
  const real = cells[at]!;
  if (parts === 1) {
    cells[at] = 0 + real * cos;
    return;
  }
  cells[at] = 0 + (real * cos - cells[at + 1]! * sin);
  cells[at + 1] = 0 + (real * sin + cells[at + 1]! * cos);
}

/** Where the first entry of greatest magnitude in a column starts. */
function greatestIn({ cells, rows, parts }: Matrix, column: number): number {
  let [greatest, found] = [-1, 0];
  for (let at = column * rows * parts, end = at + rows * parts; at < end; at += parts) {
    const size = parts === 2 ? cells[at]! * cells[at]! + cells[at + 1]! * cells[at + 1]! : Math.abs(cells[at]!);
    if (size <= greatest) continue;
    greatest = size;
    found = at;
  }
  return found;
}

/** Fixes the unit columns of `u`. The first `count` rows of `vh` are turned the other way, which keeps their product. */
export function fixSigns(u: Matrix, vh?: Matrix, count = 0): void {
  const { cells, rows, columns, parts } = u;
  const [cosines, sines] = [new Float64Array(columns), new Float64Array(columns)];
  for (let k = 0; k < columns; k++) {
    const greatest = greatestIn(u, k);
    const [real, imaginary] = [cells[greatest]!, parts === 2 ? cells[greatest + 1]! : 0];
    const size = Math.hypot(real, imaginary);
    const [cos, sin] = [(cosines[k] = real / size), (sines[k] = imaginary / size)];
    if (cos === 1 && sin === 0) continue;
    for (let i = 0; i < rows; i++) turn(u, (k * rows + i) * parts, cos, -sin);
    if (parts === 2) cells[greatest + 1] = 0;
  }
  if (!vh) return;
  for (let j = 0; j < vh.columns; j++)
    for (let k = 0; k < count; k++) turn(vh, (j * vh.rows + k) * parts, cosines[k]!, sines[k]!);
}
