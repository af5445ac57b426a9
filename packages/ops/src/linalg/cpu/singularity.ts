// Elimination seldom leaves an exact zero in a singular matrix, and a tiny pivot may as well belong to a regular one.
// Floats are fractions, so the same elimination modulo a prime, where nothing is rounded, tells the two apart.
import type { LuDecomposition, Matrix } from 'ml-matrix';

/** The greatest prime whose residues' products float64 holds exactly. */
const PRIME = 2 ** 26 - 5;
/** A pivot above this part of the greatest entry is no rounding error. */
const SUSPECT = 2 ** -26;

function residueOf(value: number): number {
  let [numerator, halves] = [value, 1];
  for (; !Number.isInteger(numerator); numerator *= 2) halves = (halves * ((PRIME + 1) / 2)) % PRIME;
  return ((numerator % PRIME) * halves) % PRIME;
}

/** Whether the prime divides the determinant, as it does zero and hardly any other. */
function hasZeroResidue(a: Matrix): boolean {
  const rows = a.to2DArray().map((row) => row.map(residueOf));
  for (let k = 0; k < a.columns; k++) {
    const chosen = rows.findIndex((row) => row[k] !== 0);
    if (chosen < 0) return true;
    const pivot = rows.splice(chosen, 1)[0]!;
    for (const row of rows) {
      if (row[k] === 0) continue;
      for (let j = k + 1; j < a.columns; j++) row[j] = (row[j]! * pivot[k]! - row[k]! * pivot[j]!) % PRIME;
    }
  }
  return false;
}

/** Whether the rows of `a` are linearly dependent, or so nearly that its factors `lu` have a pivot of zero. */
export function isSingular(a: Matrix, lu: LuDecomposition): boolean {
  if (lu.isSingular()) return true;
  const greatest = a.to1DArray().reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const isSuspect = (pivot: number) => Math.abs(pivot) <= SUSPECT * greatest;
  return Number.isFinite(greatest) && lu.upperTriangularMatrix.diag().some(isSuspect) && hasZeroResidue(a);
}
