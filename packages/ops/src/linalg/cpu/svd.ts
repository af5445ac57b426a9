// Golub and Kahan's method: reflections make the matrix bidiagonal, and implicitly shifted sweeps make that diagonal.
import { identity, type ColumnMatrix } from './column-matrix.js';
import { diagonalize, shiftOf, type Band } from './iteration.js';
import { multiplyOut, reflectColumns, reflectRows, toReflector } from './reflections.js';
import { rotateColumns, rotationOf } from './rotations.js';
import { scale, toWorkingScale } from './scaling.js';
import { negate, pointsBackward, sortTogether } from './vectors.js';

/** The matrix is u band vᵀ, before and after each step. */
interface Factors extends Band {
  readonly u: ColumnMatrix;
  readonly v: ColumnMatrix;
}

/** Of a matrix that is not wide. u has `inner` columns. */
function bidiagonalize(a: ColumnMatrix, inner: number): Factors {
  const [diagonal, beside] = [new Float64Array(a.columns), new Float64Array(a.columns)];
  const [left, right]: [Float64Array[], Float64Array[]] = [[], []];
  for (let k = 0; k < a.columns; k++) {
    const column = a.column(k, k);
    diagonal[k] = toReflector(column);
    reflectColumns(column, a, k + 1);
    left.push(column);
    if (k === a.columns - 1) break;
    const row = new Float64Array(a.columns - k - 1).map((_, j) => a.get(k, k + 1 + j));
    beside[k] = toReflector(row);
    reflectRows(row, a, k + 1);
    right.push(row);
  }
  const [u, v] = [multiplyOut(left, identity(a.rows, inner)), multiplyOut(right, identity(a.columns))];
  return { diagonal, beside, u, v };
}

/** Clears the entry to the right of a zero on the diagonal, by rotating its row with each row below. */
function clearRow({ diagonal, beside, u }: Factors, row: number, last: number): void {
  let stray = beside[row]!;
  beside[row] = 0;
  for (let k = row + 1; k <= last; k++) {
    const { cos, sin, length } = rotationOf(diagonal[k]!, stray);
    diagonal[k] = length;
    stray = -sin * beside[k]!;
    beside[k]! *= cos;
    rotateColumns(u, k, row, cos, sin);
  }
}

/** Clears the entry above a zero at the end of the diagonal, by rotating its column with each column before. */
function clearColumn({ diagonal, beside, v }: Factors, first: number, last: number): void {
  let stray = beside[last - 1]!;
  beside[last - 1] = 0;
  for (let k = last - 1; k >= first; k--) {
    const { cos, sin, length } = rotationOf(diagonal[k]!, stray);
    diagonal[k] = length;
    rotateColumns(v, k, last, cos, sin);
    if (k === first) break;
    stray = -sin * beside[k - 1]!;
    beside[k - 1]! *= cos;
  }
}

/** The direction of the first column of bandᵀ band less its shift. The entries are brought near 1 to be squared. */
function shiftedColumn({ diagonal, beside }: Band, first: number, last: number): [number, number] {
  const corner = last - first > 1 ? beside[last - 2]! : 0;
  const top = Math.max(Math.abs(diagonal[first]!), Math.abs(beside[first]!), Math.abs(corner));
  const unit = Math.max(top, Math.abs(diagonal[last - 1]!), Math.abs(beside[last - 1]!), Math.abs(diagonal[last]!));
  const [d, e] = [diagonal[first]! / unit, beside[first]! / unit];
  const [w, x, y, z] = [corner / unit, diagonal[last - 1]! / unit, beside[last - 1]! / unit, diagonal[last]! / unit];
  return [d * d - shiftOf(w * w + x * x, x * y, y * y + z * z), d * e];
}

/** Rotations of columns and of rows take turns to chase a bulge off the end of the band. */
function sweep(factors: Factors, first: number, last: number): void {
  const { diagonal, beside, u, v } = factors;
  let [head, bulge] = shiftedColumn(factors, first, last);
  for (let k = first; k < last; k++) {
    const right = rotationOf(head, bulge);
    if (k > first) beside[k - 1] = right.length;
    const upper = right.cos * beside[k]! - right.sin * diagonal[k]!;
    const lower = right.cos * diagonal[k + 1]!;
    rotateColumns(v, k, k + 1, right.cos, right.sin);

    const left = rotationOf(right.cos * diagonal[k]! + right.sin * beside[k]!, right.sin * diagonal[k + 1]!);
    diagonal[k] = left.length;
    head = beside[k] = left.cos * upper + left.sin * lower;
    diagonal[k + 1] = left.cos * lower - left.sin * upper;
    bulge = left.sin * beside[k + 1]!;
    beside[k + 1]! *= left.cos;
    rotateColumns(u, k, k + 1, left.cos, left.sin);
  }
}

/** A sweep does not get past a zero on the diagonal, so there the band is split instead. */
function step(factors: Factors, first: number, last: number, floor: number): void {
  const { diagonal, beside } = factors;
  for (let k = last; k >= first; k--) {
    const rounding = (Number.EPSILON / 2) * (Math.abs(beside[k - 1] ?? 0) + Math.abs(beside[k]!));
    if (Math.abs(diagonal[k]!) > Math.max(rounding, floor)) continue;
    diagonal[k] = 0;
    return k === last ? clearColumn(factors, first, last) : clearRow(factors, k, last);
  }
  sweep(factors, first, last);
}

/** The factors of a finite matrix, which may be overwritten. Unless they are `full`, nothing larger than it is made. */
export function svd(a: ColumnMatrix, full: boolean): [u: ColumnMatrix, s: Float64Array, vh: ColumnMatrix] {
  const exponent = toWorkingScale(a.cells);
  const tall = a.rows < a.columns ? a.transposed() : a;
  const factors = bidiagonalize(tall, full ? tall.rows : tall.columns);
  diagonalize(factors, (first, last, floor) => step(factors, first, last, floor));

  const [u, v] = tall === a ? [factors.u, factors.v] : [factors.v, factors.u];
  factors.diagonal.forEach((value, k) => value < 0 && negate(v.column(k)));
  const values = factors.diagonal.map(Math.abs);
  sortTogether(values, 'descending', [u, v]);
  for (let k = 0; k < u.columns; k++) {
    if (pointsBackward(u.column(k))) for (const each of k < values.length ? [u, v] : [u]) negate(each.column(k));
  }
  return [u, scale(values, exponent), v.transposed()];
}
