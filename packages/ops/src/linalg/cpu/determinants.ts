import { LuDecomposition, type Matrix } from 'ml-matrix';

/** A product of magnitudes. The running product may leave the range of float64 although the whole does not. */
function productOf(sizes: readonly number[]): number {
  const product = sizes.reduce((a, b) => a * b, 1);
  if (product !== 0 && Number.isFinite(product)) return product;
  return Math.exp(sizes.reduce((sum, size) => sum + Math.log(size), 0));
}

/** The determinant of a real matrix. */
export function determinant(a: Matrix): number {
  const lu = new LuDecomposition(a);
  const pivots = lu.upperTriangularMatrix.diag();
  if (pivots.includes(0) && pivots.every(Number.isFinite)) return 0;
  const size = productOf(pivots.map(Math.abs));
  return lu.determinant < 0 || Object.is(lu.determinant, -0) ? -size : size;
}

/** The determinant of a complex matrix, from its real form. That form's own is the squared magnitude, with no phase. */
export function complexDeterminant(a: Matrix): [real: number, imaginary: number] {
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
  const size = productOf(sizes);
  return [real * size, imaginary * size];
}
