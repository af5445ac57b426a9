// Elimination seldom leaves an exact zero in a singular matrix, and a tiny pivot may as well belong to a regular one.
// Floats are fractions, so the same elimination modulo primes, where nothing is rounded, tells the two apart.
import type { LuDecomposition } from 'ml-matrix';
import type { ColumnMatrix } from './column-matrix.js';
import { dividesDeterminant, type Products } from './modular.js';
import { magnitude } from './scaling.js';

/** The greatest prime that `dividesDeterminant` takes. */
const GREATEST_PRIME = 2 ** 20 - 3;
/** How many more primes must divide a determinant for it to count as zero. Each divides about one in 2^19 of the others. */
const WITNESSES = 4;
/** A pivot above this part of the greatest entry is no rounding error. */
const SUSPECT = 2 ** -26;

function isPrime(odd: number): boolean {
  for (let divisor = 3; divisor * divisor <= odd; divisor += 2) if (odd % divisor === 0) return false;
  return true;
}

/**
 * Primes between 2^19 and 2^20, drawn by a hash of the entries: any fixed list would divide the determinant of the
 * diagonal matrix that holds it, and random ones would not give the same answer on every run.
 */
function witnessesFor({ cells }: ColumnMatrix): number[] {
  const mix = (hash: number, word: number) => Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
  const seed = new Int32Array(cells.buffer, cells.byteOffset, 2 * cells.length).reduce(mix, 1);
  return Array.from({ length: WITNESSES }, (_, i) => {
    let candidate = (1 << 19) | (mix(mix(seed, i), 0) >>> 13) | 1;
    while (!isPrime(candidate)) candidate -= 2;
    return candidate;
  });
}

/** Whether the rows of a finite, square matrix are linearly dependent. */
export function hasDependentRows(a: ColumnMatrix, products?: Products): boolean {
  const divides = (prime: number) => dividesDeterminant(prime, a, products);
  return divides(GREATEST_PRIME) && witnessesFor(a).every(divides);
}

/** Whether the rows of `a` are linearly dependent, or so nearly that its factors `lu` have a pivot of zero. */
export function isSingular(a: ColumnMatrix, lu: LuDecomposition): boolean {
  if (lu.isSingular()) return true;
  const greatest = magnitude(a.cells);
  const isSuspect = (pivot: number) => Math.abs(pivot) <= SUSPECT * greatest;
  if (!Number.isFinite(greatest) || !lu.upperTriangularMatrix.diag().some(isSuspect)) return false;
  return hasDependentRows(a);
}
