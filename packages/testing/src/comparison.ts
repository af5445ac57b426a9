import { isInexact, realOf, type DType } from '@opyard/core';
import { formatIndex, formatNumber, numbersOf, type Values } from './values.js';

/** How far kernels may differ, relative to the size of the values. Each leaves room for another order of summing. */
const TOLERANCES: Partial<Record<DType, number>> = { bfloat16: 8e-2, float16: 1e-2, float32: 5e-5, float64: 1e-11 };

/** The square root of the largest number: a product that ends beyond it may have overflowed on its way. */
const HUGE: Partial<Record<DType, number>> = { float32: 2 ** 64, float64: 2 ** 512 };

/** The tolerance for a call: that of the coarsest float among its arguments. */
export function toleranceFor(dtypes: readonly DType[]): number {
  return Math.max(0, ...dtypes.map((dtype) => TOLERANCES[realOf(dtype)] ?? 0));
}

/** The median magnitude of the finite numbers other than 0; 0 if there is none. */
export function typicalSize(values: Values): number {
  const sizes = numbersOf(values)
    .map(Math.abs)
    .filter((size) => size > 0 && size < Infinity)
    .sort();
  return sizes[sizes.length >> 1] ?? 0;
}

/** What counts as equal. */
export interface Allowance {
  readonly tolerance: number;
  /** A size below which numbers are compared as if they had it, since a result near 0 comes from cancellation. */
  readonly floor: number;
  /** Results for inputs that differ by rounding errors. An element may stray as far as it does among them. */
  readonly nearby?: readonly Values[] | undefined;
  /** An infinity equals a huge number of its sign, since whether a long product overflows depends on its order. */
  readonly mayOverflow?: boolean | undefined;
}

/** The flat positions at which two tensors of one dtype and shape differ. Integers must be equal. */
export function differences(actual: Values, expected: Values, allowance: Allowance): number[] {
  const { tolerance, floor, nearby = [], mayOverflow } = allowance;
  const huge = (mayOverflow && HUGE[realOf(expected.dtype)]) || Infinity;
  const overflowed = (infinity: number, other: number) =>
    Math.abs(infinity) === Infinity && other * Math.sign(infinity) > huge;
  const positions: number[] = [];
  let scale: number | undefined;
  for (let i = 0; i < expected.data.length; i++) {
    const [got, wanted] = [actual.data[i]!, expected.data[i]!];
    if (got === wanted || Object.is(got, wanted)) continue;
    if (nearby.some(({ data }) => Object.is(data[i], got))) continue;
    if (overflowed(Number(got), Number(wanted)) || overflowed(Number(wanted), Number(got))) continue;
    if (isInexact(expected.dtype) && Number.isFinite(wanted)) {
      scale ??= Math.max(floor, typicalSize(expected));
      const spread = Math.max(0, ...nearby.map(({ data }) => Math.abs(Number(data[i]) - Number(wanted)) || 0));
      if (Math.abs(Number(got) - Number(wanted)) <= tolerance * (Math.abs(Number(wanted)) + scale) + spread) continue;
    }
    positions.push(i);
  }
  return positions;
}

/** The first of some differences, as `y[2] = 1`, the expected value, and how many there are. */
export function formatDifference(name: string, actual: Values, expected: Values, positions: readonly number[]) {
  const [at] = positions as [number];
  const digits = realOf(actual.dtype) === 'float64' ? 16 : 8;
  return {
    got: `${name}${formatIndex(actual, at)} = ${formatNumber(actual.data[at]!, digits)}`,
    wanted: formatNumber(expected.data[at]!, digits),
    count: `(${positions.length} of ${actual.data.length} values differ)`,
  };
}
