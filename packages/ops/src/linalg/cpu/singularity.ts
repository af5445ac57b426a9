// Elimination seldom leaves an exact zero in a singular matrix, and a tiny pivot may as well belong to a regular one.
// Floats are fractions, so the same elimination modulo primes, where nothing is rounded, tells the two apart.
import type { LuDecomposition } from 'ml-matrix';
import type { ColumnMatrix } from './column-matrix.js';
import { magnitude } from './scaling.js';

/** The greatest prime whose residues' products float64 holds exactly. */
const GREATEST_PRIME = 2 ** 26 - 5;
/** How many more primes must divide a determinant for it to count as zero. Each divides about one in 2^25 of the others. */
const WITNESSES = 3;
/** A pivot above this part of the greatest entry is no rounding error. */
const SUSPECT = 2 ** -26;

function isPrime(odd: number): boolean {
  for (let divisor = 3; divisor * divisor <= odd; divisor += 2) if (odd % divisor === 0) return false;
  return true;
}

/**
 * Primes between 2^25 and 2^26, drawn by a hash of the entries: any fixed list would divide the determinant of the
 * diagonal matrix that holds it, and random ones would not give the same answer on every run.
 */
function witnessesFor({ cells }: ColumnMatrix): number[] {
  const mix = (hash: number, word: number) => Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
  const seed = new Int32Array(cells.buffer, cells.byteOffset, 2 * cells.length).reduce(mix, 1);
  return Array.from({ length: WITNESSES }, (_, i) => {
    let candidate = (1 << 25) | (mix(mix(seed, i), 0) >>> 7) | 1;
    while (!isPrime(candidate)) candidate -= 2;
    return candidate;
  });
}

function residueOf(value: number, prime: number): number {
  let [numerator, halves] = [value, 1];
  for (; !Number.isInteger(numerator); numerator *= 2) halves = (halves % 2 ? halves + prime : halves) / 2;
  return ((numerator % prime) * halves) % prime;
}

function dividesDeterminant(prime: number, a: ColumnMatrix): boolean {
  const lines = Array.from({ length: a.columns }, (_, j) => a.column(j).map((value) => residueOf(value, prime)));
  const reciprocal = 1 / prime;
  for (let k = 0; k < a.rows; k++) {
    const chosen = lines.findIndex((line) => line[k] !== 0);
    if (chosen < 0) return true;
    const pivot = lines.splice(chosen, 1)[0]!;
    for (const line of lines) {
      if (line[k] === 0) continue;
      for (let i = k + 1; i < a.rows; i++) {
        // The remainder nearest to zero, which `%` takes many times as long to find.
        const value = line[i]! * pivot[k]! - line[k]! * pivot[i]!;
        line[i] = value - Math.floor(value * reciprocal + 0.5) * prime;
      }
    }
  }
  return false;
}

/** Whether the rows of a finite, square matrix are linearly dependent. */
export const hasDependentRows = (a: ColumnMatrix): boolean =>
  dividesDeterminant(GREATEST_PRIME, a) && witnessesFor(a).every((prime) => dividesDeterminant(prime, a));

/** Whether the rows of `a` are linearly dependent, or so nearly that its factors `lu` have a pivot of zero. */
export function isSingular(a: ColumnMatrix, lu: LuDecomposition): boolean {
  if (lu.isSingular()) return true;
  const greatest = magnitude(a.cells);
  const isSuspect = (pivot: number) => Math.abs(pivot) <= SUSPECT * greatest;
  if (!Number.isFinite(greatest) || !lu.upperTriangularMatrix.diag().some(isSuspect)) return false;
  return hasDependentRows(a);
}
