// Kernel source that makes floats from random bits: 32 of them for float16 and float32, and 64 for float64.
import { realOf, type DType } from '@opyard/core';

/** Whether a dtype takes 64 bits for a number. */
export const isDouble = (dtype: DType) => realOf(dtype) === 'float64';

/** Kernel source for a number in [0, 1) from an unsigned integer, with as many bits as the dtype has. */
export const unit = (bits: string, dtype: DType) =>
  isDouble(dtype) ? `float64(${bits} >> 11) * ${2 ** -53}` : `float32(int32(${bits} >> 8)) * ${2 ** -24}`;

/** As {@link unit}, but in (0, 1] and with all the bits, since a logarithm makes the tails from the smallest values. */
export const positiveUnit = (bits: string, dtype: DType) =>
  isDouble(dtype) ? `(float64(${bits}) + 0.5) * ${2 ** -64}` : `(float32(${bits}) + 0.5) * ${2 ** -32}`;

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));

/**
 * Declares `onCircle(turns)`, the cosine and sine of an angle from -1/2 to 1/2 of a turn. Quarter turns come off
 * exactly, so two short Taylor series do what costs `cos` and `sin` several times as much for an angle of any size.
 */
export function onCircle(dtype: DType): string {
  const series = (firstPower: number) =>
    Array.from({ length: isDouble(dtype) ? 9 : 5 }, (_, k) =>
      String((-1) ** k / factorial(firstPower + 2 * k)),
    ).reduceRight((rest, coefficient) => `${coefficient} + square * (${rest})`);
  return /* js */ `
function onCircle(turns) {
  const quarters = round(4 * turns), angle = (4 * turns - quarters) * (PI / 2), square = angle * angle;
  const cosine = ${series(0)};
  const sine = angle * (${series(1)});
  const [x, y] = abs(quarters) === 1 ? [-quarters * sine, quarters * cosine] : [cosine, sine];
  return abs(quarters) === 2 ? [-x, -y] : [x, y];
}`;
}
