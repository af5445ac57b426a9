// Multiplying by a power of two rounds nothing, so it moves a problem away from overflow and underflow for free.

/** The least float64 that has all 53 bits. */
export const LEAST_NORMAL = 2 ** -1022;

/** High, so that small entries keep their bits, with room left for sums over 2^32 entries. Nothing squares an entry. */
const WORKING_EXPONENT = 960;

/** The greatest magnitude among `values`, or NaN if one is NaN. */
export function magnitude(values: Float64Array): number {
  let greatest = 0;
  for (let i = 0; i < values.length; i++) greatest = Math.max(greatest, Math.abs(values[i]!));
  return greatest;
}

/** About the binary logarithm of a finite value's magnitude, and 0 for zero. */
export const exponentOf = (value: number): number => Math.floor(Math.log2(Math.abs(value) || 1));

/** Multiplies `values` in place by 2^exponent, which need not be in float64's range itself. */
export function scale<Values extends Float64Array | number[]>(values: Values, exponent: number): Values {
  for (let left = exponent; left !== 0;) {
    const step = Math.max(-1000, Math.min(1000, left));
    const factor = 2 ** step;
    for (let i = 0; i < values.length; i++) values[i]! *= factor;
    left -= step;
  }
  return values;
}

/** Scales finite `values` in place to the size that the decompositions work at. Returns the exponent that undoes it. */
export function toWorkingScale(values: Float64Array): number {
  const exponent = exponentOf(magnitude(values)) - WORKING_EXPONENT;
  scale(values, -exponent);
  return exponent;
}
