// Least squares by the singular value decomposition. Reflections first cut a tall matrix down to a square one.
import { Lstsq } from '../functions.js';
import { finite, overBatch } from './batches.js';
import { ColumnMatrix } from './column-matrix.js';
import { addMultiple, dot, reflectColumns, toReflector } from './reflections.js';
import { exponentOf, magnitude, scale } from './scaling.js';
import { svd } from './svd.js';

/** Brings the greatest of `values` near 1, in place. Returns the exponent that undoes it. */
function normalize(values: Float64Array): number {
  const exponent = exponentOf(magnitude(values));
  scale(values, -exponent);
  return exponent;
}

/** Reflects a tall `a`, and `b` with it, to a triangle above zeros. Returns the triangle. */
function triangleOf(a: ColumnMatrix, b: ColumnMatrix): ColumnMatrix {
  const r = new ColumnMatrix(a.columns, a.columns);
  for (let k = 0; k < a.columns; k++) {
    const reflector = a.column(k, k);
    r.column(k).set(a.column(k).subarray(0, k));
    r.set(k, k, toReflector(reflector));
    reflectColumns(reflector, a, k + 1);
    reflectColumns(reflector, b);
  }
  return r;
}

/** The kernel of Lstsq. A real form has each singular value twice, and its even columns are the complex ones. */
export const leastSquaresKernel = overBatch(Lstsq, ([a, b], { rcond }, complex) => {
  const step = complex ? 2 : 1;
  const exponent = normalize(finite(a).cells);
  const exponents = Array.from({ length: finite(b).columns }, (_, j) => normalize(b.column(j)));
  const isTall = a.rows > a.columns;
  const [u, s, vh] = svd(isTall ? triangleOf(a, b) : a, false);
  const values = s.filter((_, k) => k % step === 0);
  const cut = (rcond ?? (Number.EPSILON * Math.max(a.rows, a.columns)) / step) * (values[0] ?? 0);
  const rank = values.filter((value) => value > cut).length;

  const [v, x] = [vh.transposed(), new ColumnMatrix(a.columns, b.columns)];
  const residuals: number[] = [];
  for (let j = 0; j < b.columns; j += step) {
    // What x cannot reach of b takes the place of b.
    const rest = b.column(j);
    const shares = s.map((_, k) => dot(u.column(k), rest, 0));
    shares.forEach((share, k) => {
      rest[k] = k < step * rank ? 0 : share;
      if (k < step * rank) addMultiple(share / s[k]!, v.column(k), x.column(j), 0);
    });
    scale(x.column(j), exponents[j]! - exponent);
    if (!isTall) continue;
    const own = normalize(rest) + exponents[j]!;
    residuals.push(...scale([dot(rest, rest, 0)], 2 * own));
  }
  return [x, residuals, [rank], scale(values, exponent)];
});
