// Cramer's rule has no pivots to choose, and for up to 4 rows takes a third of elimination's instructions. It loses digits
// where the determinant is small, so it is for float32 that is computed in float64, and only where it has enough to spare.
import { range, type Listing } from './listing.js';

/** A determinant above this part of the product of the rows' lengths leaves a result about 30 good bits. */
const SAFE = '2 ** -18';

/** Writes a result by cofactors. Gives its entries, row after row, and the test of whether they can be used. */
export function byCofactors(
  code: Listing,
  name: 'solve' | 'inverse' | 'determinant',
): { entries: string[]; isSafe: string } {
  const all = range(code.size);
  const a = all.map((i) => [...all.map((j) => code.read('a', i, j)), ...(name === 'solve' ? [code.read('b', i)] : [])]);
  const known = new Map<string, string>();

  /** The determinant of some rows and columns. Expanding along the first of the rows shares the most minors. */
  function minor(rows: number[], columns: number[]): string {
    if (rows.length <= 1) return rows.length === 0 ? '1' : a[rows[0]!]![columns[0]!]!;
    const key = `${rows.join()} ${columns.join()}`;
    const term = (j: number, k: number) =>
      `${k === 0 ? '' : k % 2 ? '- ' : '+ '}${a[rows[0]!]![j]} * ${minor(rows.slice(1), columns.toSpliced(k, 1))}`;
    if (!known.has(key)) known.set(key, code.let(columns.map(term).join(' ')));
    return known.get(key)!;
  }

  const determinant = minor(all, all);
  const lengths = a.map((row) => `(${all.map((j) => `abs(${row[j]})`).join(' + ')})`);
  const isSafe = `abs(${determinant}) > ${SAFE} * ${lengths.join(' * ')}`;
  if (name === 'determinant') return { entries: [determinant], isSafe };

  const reciprocal = code.let(`1 / ${determinant}`);
  const reciprocals = [reciprocal, code.let(`-${reciprocal}`)];
  // Adding zero leaves no -0.
  const entry = (cofactor: string, swaps: number) => code.let(`${cofactor} * ${reciprocals[swaps % 2]} + 0`);
  const without = (k: number) => all.toSpliced(k, 1);
  if (name === 'inverse')
    return { entries: all.flatMap((i) => all.map((j) => entry(minor(without(j), without(i)), i + j))), isSafe };
  const entries = all.map((j) => entry(minor(all, [...without(j), code.size]), code.size - 1 - j));
  return { entries, isSafe };
}
