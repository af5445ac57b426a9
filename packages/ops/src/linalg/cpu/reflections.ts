// A Householder reflector is stored as ml-matrix stores it: a vector v that stands for I - v vᵀ / v[0], with v[0]
// from 1 to 2, or 0 for the identity. It acts on the last v.length entries of a column.
import type { ColumnMatrix } from './column-matrix.js';
import { magnitude } from './scaling.js';

/** The dot product of `v` and the entries of `cells` from `at` on. */
export function dot(v: Float64Array, cells: Float64Array, at: number): number {
  let sum = 0;
  for (let i = 0; i < v.length; i++) sum += v[i]! * cells[at + i]!;
  return sum;
}

/** Adds `factor` times `v` to the entries of `cells` from `at` on. */
export function addMultiple(factor: number, v: Float64Array, cells: Float64Array, at: number): void {
  if (factor === 0) return;
  for (let i = 0; i < v.length; i++) cells[at + i]! += factor * v[i]!;
}

/** Overwrites `x` with the reflector that clears all its entries but the first, and returns what the first becomes. */
export function toReflector(x: Float64Array): number {
  const head = x[0]!;
  x[0] = 0;
  const tail = magnitude(x);
  if (tail === 0) return head;
  x[0] = head;
  // The length of a subnormal vector has too few bits to normalise it by, so the vector is brought near 1 first.
  const greatest = Math.max(tail, Math.abs(head));
  for (let i = 0; i < x.length; i++) x[i]! /= greatest;
  const length = (head < 0 ? -1 : 1) * Math.sqrt(dot(x, x, 0));
  for (let i = 0; i < x.length; i++) x[i]! /= length;
  x[0] += 1;
  return -length * greatest;
}

/** Reflects the columns of `a` from `start` on. */
export function reflectColumns(v: Float64Array, a: ColumnMatrix, start = 0): void {
  if (v[0] === 0) return;
  for (let j = start; j < a.columns; j++) {
    const at = (j + 1) * a.rows - v.length;
    addMultiple(-dot(v, a.cells, at) / v[0]!, v, a.cells, at);
  }
}

/** Reflects the rows of `a` from `start` on. */
export function reflectRows(v: Float64Array, a: ColumnMatrix, start: number): void {
  if (v[0] === 0) return;
  const first = a.columns - v.length;
  const dots = new Float64Array(a.rows - start);
  v.forEach((entry, j) => addMultiple(entry, a.column(first + j, start), dots, 0));
  v.forEach((entry, j) => addMultiple(-entry / v[0]!, dots, a.cells, (first + j) * a.rows + start));
}

/** Overwrites `basis`, the first columns of an identity, with those of the product of ever shorter reflectors. */
export function multiplyOut(reflectors: readonly Float64Array[], basis: ColumnMatrix): ColumnMatrix {
  for (const v of reflectors.toReversed()) reflectColumns(v, basis, basis.rows - v.length);
  return basis;
}
