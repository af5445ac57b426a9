// Qr, Svd and Eigh have many right answers where columns are dependent, values repeat, or a basis is completed. So a
// kernel whose factors are not the reference's is held to what all right answers share.
import { partsOf, sizeOf } from '@opyard/core';
import { numbersOf, type Values } from './values.js';

type Complex = readonly [real: number, imaginary: number];

/** A matrix as its rows. */
type Rows = readonly (readonly Complex[])[];

/** One matrix of a batch. A batch of vectors has one row each. */
function matrixAt(values: Values, numbers: Float64Array, batchRank: number, index: number): Rows {
  const [[rows, columns], parts] = [[1, ...values.shape.slice(batchRank)].slice(-2), partsOf(values.dtype)];
  return Array.from({ length: rows! }, (_, i) =>
    Array.from({ length: columns! }, (_, j): Complex => {
      const at = ((index * rows! + i) * columns! + j) * parts;
      return [numbers[at]!, parts === 2 ? numbers[at + 1]! : 0];
    }),
  );
}

const adjoint = (a: Rows): Rows => (a[0] ?? []).map((_, j) => a.map((row): Complex => [row[j]![0], -row[j]![1]]));

/** The numbers of `a @ diag(weights) @ adjoint(b)`. */
function products(a: Rows, b: Rows, weights?: readonly Complex[]): number[] {
  return a.flatMap((left) =>
    b.flatMap((right) => {
      let [real, imaginary] = [0, 0];
      for (let k = 0; k < (weights ?? left).length; k++) {
        const [x, y, weight] = [left[k]!, right[k]!, weights ? weights[k]![0] : 1];
        real += weight * (x[0] * y[0] + x[1] * y[1]);
        imaginary += weight * (x[1] * y[0] - x[0] * y[1]);
      }
      return [real, imaginary];
    }),
  );
}

/** The identity, if the rows are orthonormal. */
const gram = (a: Rows) => products(a, a);

/** For each column, 1 if an entry of greatest magnitude is real and positive. */
const signs = (a: Rows) =>
  adjoint(a).map(
    (column) => Math.max(...column.map(([real]) => real)) / Math.max(...column.map((each) => Math.hypot(...each))),
  );

/** From each Function's factors of one matrix, the lists of numbers that are determined. */
const DETERMINED = new Map<string, (...factors: Rows[]) => number[][]>([
  ['Qr', (q, r) => [products(q, adjoint(r)), gram(adjoint(q)), r.flatMap((row, i) => row.slice(0, i).flat())]],
  ['Svd', (u, [s], vh) => [s!.flat(), products(u, adjoint(vh), s), gram(adjoint(u)), gram(vh), signs(u)]],
  ['Eigh', ([values], v) => [values!.flat(), products(v, v, values), gram(v), signs(v)]],
]);

/** Whether a Function gives factors, and these are as right as the expected ones. */
export function areOtherFactors(
  name: string,
  found: readonly Values[],
  expected: readonly Values[],
  tolerance: number,
): boolean {
  const determined = DETERMINED.get(name);
  if (!determined) return false;
  const batch = expected.at(-1)!.shape.slice(0, -2);
  const [ours, theirs] = [found, expected].map((outputs) => {
    const numbers = outputs.map(numbersOf);
    return (index: number) => determined(...outputs.map((each, k) => matrixAt(each, numbers[k]!, batch.length, index)));
  });
  function agree(actual: number[], wanted: number[]): boolean {
    const greatest = wanted.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    return actual.every((value, i) => Math.abs(value - wanted[i]!) <= tolerance * greatest);
  }
  return Array.from({ length: sizeOf(batch) }).every((_, index) => {
    const wanted = theirs!(index);
    return ours!(index).every((list, i) => agree(list, wanted[i]!));
  });
}
