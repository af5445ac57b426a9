// A separable filter as filters along one axis each. Devices share the planning, and differ in how they run one.
import type { KernelContext, Tensor } from '@opyard/core';
import { Generate } from '../primitives/functions.js';
import { PIXEL, type Border, type Volume } from './image.js';

/** A weighted sum of the pixels of a window. */
export interface Weighing {
  readonly weights: readonly number[];
  /** Divides the sum. Weights of 1 / n would each be rounded, and the mean of whole numbers with them. */
  readonly divisor?: number | undefined;
  /** True for an average: a window of equal pixels then gives that pixel, whatever the sum rounds to. */
  readonly averages?: boolean;
}

/** Combines the `2 * radius + 1` pixels around each one, along one axis of a stack. */
export type AxisFilter = {
  readonly axis: number;
  /** From 1 to the axis's length, so a window reaches at most one mirror image. */
  readonly radius: number;
  readonly border: Border;
} & (({ readonly combine: 'sum' } & Weighing) | { readonly combine: 'min' | 'max' });

/** A weighted sum. Weights further away than the axis is long go to the nearer place that holds the same pixel. */
export function weightedFilter(volume: Volume, axis: number, border: Border, weighing: Weighing): AxisFilter {
  const given = weighing.weights;
  const [length, reach] = [volume[axis]!, given.length >> 1];
  const radius = Math.min(reach, length);
  const weights = Array.from({ length: 2 * radius + 1 }, () => 0);
  given.forEach((weight, k) => {
    const offset = k - reach;
    const beyond = Math.max(0, Math.abs(offset) - radius);
    const back = border === 'reflect' ? 2 * length * Math.ceil(beyond / (2 * length)) : beyond;
    weights[radius + offset - Math.sign(offset) * back]! += weight;
  });
  return { axis, radius, border, combine: 'sum', ...weighing, weights };
}

/** A minimum or a maximum. A window as long as the axis already sees all that a longer one would. */
export function extremeFilter(
  volume: Volume,
  axis: number,
  border: Border,
  combine: 'min' | 'max',
  reach: number,
): AxisFilter {
  return { axis, radius: Math.min(reach, volume[axis]!), border, combine };
}

/** Runs one axis filter on the primitives, between stacks. */
export function runPortably(
  axisFilter: AxisFilter,
  from: Tensor,
  to: Tensor,
  context: KernelContext<object, unknown>,
): void {
  const { axis, radius, border, combine } = axisFilter;
  const position = (offset: string) => ['z', 'y', 'x'].map((name, i) => (i === axis ? `${name} + ${offset}` : name));
  const at = (offset: string) => `pixel(input1, ${position(offset).join(', ')})`;
  const { weights, divisor, averages }: Partial<Weighing> = axisFilter.combine === 'sum' ? axisFilter : {};
  const mean = divisor ? 'sum / divisor' : 'sum';
  const kernel = weights
    ? /* js */ `
      const [z, y, x] = input3, centre = ${at('0')};
      let sum = ${to.dtype}(0), flat = true;
      for (let k = -radius; k <= radius; k++) {
        const value = ${at('k')};
        sum += input2.at(k + radius) * value;
        flat &= value === centre;
      }
      return ${averages ? `flat ? centre : ${mean}` : mean};`
    : /* js */ `
      const [z, y, x] = input2;
      let result = ${at('0')};
      for (let k = -radius; k <= radius; k++) result = ${combine}(result, ${at('k')});
      return result;`;
  context.calc(Generate, weights ? [from, context.tensor(weights, { dtype: to.dtype })] : [from], [to], {
    shape: to.shape,
    constants: { radius, ...(divisor && { divisor }) },
    code: { kernel, functions: PIXEL[border] },
  });
}
