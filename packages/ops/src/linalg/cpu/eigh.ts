// Reflections make the matrix tridiagonal, and implicitly shifted QR sweeps make that diagonal.
import { identity, type ColumnMatrix } from './column-matrix.js';
import { diagonalize, shiftOf, type Band } from './iteration.js';
import { addMultiple, dot, multiplyOut, toReflector } from './reflections.js';
import { rotateColumns, rotationOf } from './rotations.js';
import { scale, toWorkingScale } from './scaling.js';
import { negate, pointsBackward, sortTogether } from './vectors.js';

/** Reflects the last rows and columns of a symmetric matrix, of which only the lower triangle is read and written. */
function reflectBothSides(v: Float64Array, { cells, rows }: ColumnMatrix): void {
  if (v[0] === 0) return;
  const size = v.length;
  const columnAt = (j: number) => (rows - size + j + 1) * rows - size;
  // With p = a v / v[0] and w = p - (vᵀp / 2 v[0]) v, the result is a - v wᵀ - w vᵀ.
  const w = new Float64Array(size);
  for (let j = 0; j < size; j++) {
    const at = columnAt(j);
    const factor = v[j]!;
    let sum = w[j]! + cells[at + j]! * factor;
    for (let i = j + 1; i < size; i++) {
      sum += cells[at + i]! * v[i]!;
      w[i]! += cells[at + i]! * factor;
    }
    w[j] = sum / v[0]!;
  }
  addMultiple(-dot(v, w, 0) / (2 * v[0]!), v, w, 0);
  for (let j = 0; j < size; j++) {
    const at = columnAt(j);
    const [vj, wj] = [v[j]!, w[j]!];
    for (let i = j; i < size; i++) cells[at + i]! -= v[i]! * wj + w[i]! * vj;
  }
}

/** The band, and the vectors of a = vectors band vectorsᵀ. */
function tridiagonalize(a: ColumnMatrix): [Band, vectors: ColumnMatrix] {
  const [diagonal, beside] = [new Float64Array(a.rows), new Float64Array(a.rows)];
  const reflectors: Float64Array[] = [];
  for (let k = 0; k < a.rows; k++) {
    diagonal[k] = a.get(k, k);
    if (k === a.rows - 1) break;
    const v = a.column(k, k + 1);
    beside[k] = toReflector(v);
    reflectBothSides(v, a);
    reflectors.push(v);
  }
  return [{ diagonal, beside }, multiplyOut(reflectors, identity(a.rows))];
}

/** The first rotation brings in the shift, and leaves a bulge outside the band, which the others chase off its end. */
function sweep({ diagonal, beside }: Band, vectors: ColumnMatrix, first: number, last: number): void {
  let head = diagonal[first]! - shiftOf(diagonal[last - 1]!, beside[last - 1]!, diagonal[last]!);
  let bulge = beside[first]!;
  for (let k = first; k < last; k++) {
    const { cos, sin, length } = rotationOf(head, bulge);
    if (k > first) beside[k - 1] = length;
    const mixed = sin * (diagonal[k + 1]! - diagonal[k]!) + 2 * cos * beside[k]!;
    diagonal[k]! += sin * mixed;
    diagonal[k + 1]! -= sin * mixed;
    head = beside[k] = cos * mixed - beside[k]!;
    bulge = sin * beside[k + 1]!;
    beside[k + 1]! *= cos;
    rotateColumns(vectors, k, k + 1, cos, sin);
  }
}

/** The ascending eigenvalues and the eigenvectors of a finite symmetric matrix, which is overwritten. */
export function eigh(a: ColumnMatrix): [values: Float64Array, vectors: ColumnMatrix] {
  const exponent = toWorkingScale(a.cells);
  const [band, vectors] = tridiagonalize(a);
  diagonalize(band, (first, last) => sweep(band, vectors, first, last));
  sortTogether(band.diagonal, 'ascending', [vectors]);
  for (let k = 0; k < a.columns; k++) if (pointsBackward(vectors.column(k))) negate(vectors.column(k));
  return [scale(band.diagonal, exponent), vectors];
}
