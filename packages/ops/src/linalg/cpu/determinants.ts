import { LuDecomposition } from 'ml-matrix';
import type { ColumnMatrix } from './column-matrix.js';
import { exponentOf, scale } from './scaling.js';

/**
 * Multiplies `parts` by each of `sizes`, and by 2^exponent. Exponents are summed apart, since a running product may
 * overflow, or lose its bits as a subnormal, although the whole does not.
 */
function timesAll(parts: number[], sizes: readonly number[], exponent: number): number[] {
  const takeExponent = (value: number) => {
    if (!Number.isFinite(value) || (value > 2 ** -500 && value < 2 ** 500)) return value;
    const own = Math.min(1023, exponentOf(value));
    exponent += own;
    return value / 2 ** own;
  };
  const product = sizes.reduce((running, size) => takeExponent(running * takeExponent(size)), 1);
  return scale(
    parts.map((part) => part * product),
    exponent,
  );
}

/** The determinant of a real matrix, times 2^exponent. */
export function determinant(a: ColumnMatrix, exponent: number): number[] {
  const lu = new LuDecomposition(a);
  const pivots = lu.upperTriangularMatrix.diag();
  if (pivots.includes(0) && pivots.every(Number.isFinite)) return [0];
  const sign = lu.determinant < 0 || Object.is(lu.determinant, -0) ? -1 : 1;
  return timesAll([sign], pivots.map(Math.abs), exponent);
}

/** The same of a complex matrix, from its real form. That form's own is the squared magnitude, with no phase. */
export function complexDeterminant(a: ColumnMatrix, exponent: number): number[] {
  const lines = Array.from({ length: a.columns / 2 }, (_, j) => a.getColumn(2 * j));
  const sizes: number[] = [];
  let [real, imaginary] = [1, 0];
  for (let k = 0; k < a.rows; k += 2) {
    const heads = lines.map((line) => Math.hypot(line[k]!, line[k + 1]!));
    const chosen = heads.reduce((best, head, i) => (head > heads[best]! ? i : best), 0);
    const [pivot, size] = [lines.splice(chosen, 1)[0]!, heads[chosen]!];
    if (size === 0) return [0, 0];
    const [cos, sin, sign] = [pivot[k]! / size, pivot[k + 1]! / size, (-1) ** chosen];
    [real, imaginary] = [sign * (real * cos - imaginary * sin), sign * (real * sin + imaginary * cos)];
    sizes.push(size);
    for (const line of lines) {
      const [x, y] = [(line[k]! * cos + line[k + 1]! * sin) / size, (line[k + 1]! * cos - line[k]! * sin) / size];
      for (let i = k + 2; i < a.rows; i += 2) {
        line[i]! -= x * pivot[i]! - y * pivot[i + 1]!;
        line[i + 1]! -= x * pivot[i + 1]! + y * pivot[i]!;
      }
    }
  }
  return timesAll([real, imaginary], sizes, exponent);
}
