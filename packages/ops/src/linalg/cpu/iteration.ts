// The loop that Eigh and Svd share. ml-matrix's own have no bound, and never end once entries turn subnormal.
import { Unsuitable } from './batches.js';
import { LEAST_NORMAL } from './scaling.js';

/** A symmetric tridiagonal or an upper bidiagonal matrix: `beside[k]` joins `diagonal[k]` and `diagonal[k + 1]`. */
export interface Band {
  readonly diagonal: Float64Array;
  readonly beside: Float64Array;
}

/** LAPACK's bound for the tridiagonal iteration. A row takes about two. */
const SWEEPS_PER_ROW = 30;
/** Sweeps for which a block may try to keep the digits of its smallest values, before only its greatest count. */
const PATIENCE = 10;
/** Entries below this part of their block are always dropped: a product of two sines of that size still has its bits. */
const TINY = 2 ** -400;

/**
 * Sweeps until `beside` is all zeros. `sweep` gets the rows `first` to `last`, which have no zero beside the diagonal,
 * and a size up to which their entries count as zero.
 */
export function diagonalize(band: Band, sweep: (first: number, last: number, floor: number) => void): void {
  const { diagonal, beside } = band;
  const bound = SWEEPS_PER_ROW * diagonal.length;
  let [sweeps, stalled] = [0, 0];
  for (let last = diagonal.length - 1; last > 0;) {
    let first = last;
    let greatest = Math.abs(diagonal[last]!);
    for (; first > 0 && beside[first - 1] !== 0; first--)
      greatest = Math.max(greatest, Math.abs(diagonal[first - 1]!), Math.abs(beside[first - 1]!));
    const floor = Math.max(LEAST_NORMAL / Number.EPSILON, greatest * (stalled < PATIENCE ? TINY : Number.EPSILON));

    if (first === last) [last, stalled] = [last - 1, 0];
    else if (!splits(band, first, last, floor)) {
      if (++sweeps > bound) throw new Unsuitable(`did not converge in ${bound} sweeps`);
      stalled++;
      sweep(first, last, floor);
    }
  }
}

/** Clears the entries beside the diagonal that are no more than rounding errors, and says whether there was one. */
function splits({ diagonal, beside }: Band, first: number, last: number, floor: number): boolean {
  let found = false;
  for (let k = first; k < last; k++) {
    const rounding = (Number.EPSILON / 2) * (Math.abs(diagonal[k]!) + Math.abs(diagonal[k + 1]!));
    if (!(Math.abs(beside[k]!) <= Math.max(rounding, floor))) continue;
    beside[k] = 0;
    found = true;
  }
  return found;
}

/** Wilkinson's shift: of the eigenvalues of [[a, b], [b, c]], the nearer to c. */
export function shiftOf(a: number, b: number, c: number): number {
  if (b === 0) return c;
  const half = (a - c) / 2;
  return c - b * (b / (half + (half < 0 ? -1 : 1) * Math.hypot(half, b)));
}
