// How a length is cut into radices.

/** A butterfly's work grows with the square of a prime radix. Past this one, Bluestein's algorithm is cheaper. */
export const LARGEST_RADIX = 31;

/** The prime factors of a length, ascending. */
export function primesOf(length: number): number[] {
  const primes: number[] = [];
  let rest = length;
  for (let prime = 2; prime * prime <= rest; prime++) for (; rest % prime === 0; rest /= prime) primes.push(prime);
  return rest > 1 ? [...primes, rest] : primes;
}

/** Whether butterflies alone can transform a length. */
export const isSmooth = (length: number): boolean => primesOf(length).every((prime) => prime <= LARGEST_RADIX);

/** A length as few factors of about one size, descending. None is above `most`, unless it is a prime. */
export function factorsOf(length: number, most: number): number[] {
  const primes = primesOf(length).reverse();
  for (let count = 1; ; count++) {
    const factors = Array.from({ length: count }, () => 1);
    for (const prime of primes) factors[factors.indexOf(Math.min(...factors))]! *= prime;
    if (factors.every((factor) => factor <= most || primes.includes(factor))) return factors.sort((a, b) => b - a);
  }
}

/** A length from `least` up that is quick to transform. There are few of them, so their kernels are reused. */
export function paddedLength(least: number): number {
  return Math.min(...[1, 3, 5].map((odd) => odd * 2 ** Math.max(0, Math.ceil(Math.log2(least / odd)))));
}

/**
 * One step of Stockham's self-sorting algorithm over a whole tensor: a transform of `length` points on each of its
 * `lines`. Line `l` reads point `p` at `l + (⌊l / columns⌋ (length - 1) + p) columns`, turns it by `p k` of
 * `done · length` parts of a circle, where `k = ⌊l / inner⌋ mod done`, and writes as it read with `done · inner` in
 * place of `columns`. So the last step writes where it read.
 */
export interface Step {
  readonly length: number;
  readonly lines: number;
  readonly columns: number;
  /** The product of the earlier steps' lengths. */
  readonly done: number;
  readonly inner: number;
}

/** A tensor as `[outer, length, inner]`, with the transformed axis in the middle. */
export type Extent = readonly [outer: number, length: number, inner: number];

/** The steps that transform an axis, given the factors of its length. */
export function stepsOf([outer, total, inner]: Extent, factors: readonly number[]): Step[] {
  let done = 1;
  return factors.map((length) => {
    const columns = (total / length) * inner;
    const step = { length, lines: outer * columns, columns, done, inner };
    done *= length;
    return step;
  });
}
