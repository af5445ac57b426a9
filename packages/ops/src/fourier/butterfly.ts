// Short transforms as straight-line code, for any device that can add and multiply.
import { primesOf } from './factors.js';
import { rootOf } from './roots.js';

/** How a device writes real arithmetic. Each result is a value that can be used again without being computed again. */
export interface Arithmetic<Real> {
  constant(value: number): Real;
  add(a: Real, b: Real): Real;
  sub(a: Real, b: Real): Real;
  mul(a: Real, b: Real): Real;
}

/** A complex number, as two of a device's values. */
export type Complex<Real> = readonly [real: Real, imaginary: Real];

/** The product of two complex numbers. */
export function product<Real>(math: Arithmetic<Real>, [a, b]: Complex<Real>, [c, d]: Complex<Real>): Complex<Real> {
  return [math.sub(math.mul(a, c), math.mul(b, d)), math.add(math.mul(a, d), math.mul(b, c))];
}

/** The forward transform of some points, in natural order. */
export function butterfly<Real>(math: Arithmetic<Real>, points: readonly Complex<Real>[]): Complex<Real>[] {
  const n = points.length;
  const [prime = n] = primesOf(n);
  if (n === 1) return [...points];
  if (prime === n && n > 2) return oddPrime(math, points);
  const decimated = (first: number) => points.filter((_, i) => i % prime === first);
  const parts = Array.from({ length: prime }, (_, first) => butterfly(math, decimated(first)));
  const results: Complex<Real>[] = [];
  for (let k = 0; k < n / prime; k++) {
    const column = parts.map((part) => part[k]!);
    const turn = (point: Complex<Real>, m: number) => turned(math, point, m * k, n);
    const merged = prime === 2 ? pair(math, column[0]!, column[1]!, k, n) : oddPrime(math, column.map(turn));
    merged.forEach((point, m) => (results[k + (m * n) / prime] = point));
  }
  return results;
}

function turned<Real>(math: Arithmetic<Real>, point: Complex<Real>, k: number, n: number): Complex<Real> {
  const [real, imaginary] = rootOf(k, n);
  return k === 0 ? point : product(math, point, [math.constant(real), math.constant(imaginary)]);
}

/** `a ± b` turned by k of n parts. Turns by quarters are free, and those by eighths cost half. */
function pair<Real>(math: Arithmetic<Real>, a: Complex<Real>, b: Complex<Real>, k: number, n: number): Complex<Real>[] {
  const backwards = 4 * k >= n && n % 4 === 0;
  const rest = backwards ? k - n / 4 : k;
  const halved = (x: Real) => math.mul(x, math.constant(Math.SQRT1_2));
  const [re, im] =
    8 * rest === n ? [halved(math.add(b[0], b[1])), halved(math.sub(b[1], b[0]))] : turned(math, b, rest, n);
  return backwards
    ? plusMinusI(math, a, [re, im])
    : [
        [math.add(a[0], re), math.add(a[1], im)],
        [math.sub(a[0], re), math.sub(a[1], im)],
      ];
}

/** `a - i b` and `a + i b`. */
function plusMinusI<Real>(math: Arithmetic<Real>, a: Complex<Real>, b: Complex<Real>): Complex<Real>[] {
  return [
    [math.add(a[0], b[1]), math.sub(a[1], b[0])],
    [math.sub(a[0], b[1]), math.add(a[1], b[0])],
  ];
}

/** Points m and n - m meet the same cosine and opposite sines, which saves three of every four products. */
function oddPrime<Real>(math: Arithmetic<Real>, points: readonly Complex<Real>[]): Complex<Real>[] {
  const n = points.length;
  const both = (part: (i: 0 | 1) => Real): Complex<Real> => [part(0), part(1)];
  const total = (terms: readonly Complex<Real>[]) => terms.reduce((a, b) => both((i) => math.add(a[i], b[i])));
  const half = points.slice(1, (n + 1) / 2);
  const sums = half.map((point, m) => both((i) => math.add(point[i], points[n - 1 - m]![i])));
  const gaps = half.map((point, m) => both((i) => math.sub(point[i], points[n - 1 - m]![i])));
  const results = [total([points[0]!, ...sums])];
  for (let k = 1; k <= half.length; k++) {
    const weighted = (terms: readonly Complex<Real>[], part: 0 | 1, sign: number) =>
      terms.map((term, m) => both((i) => math.mul(term[i], math.constant(sign * rootOf((m + 1) * k, n)[part]))));
    const [even, odd] = [total([points[0]!, ...weighted(sums, 0, 1)]), total(weighted(gaps, 1, -1))];
    [results[k], results[n - k]] = plusMinusI(math, even, odd) as [Complex<Real>, Complex<Real>];
  }
  return results;
}
