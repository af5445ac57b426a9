// Where the windows of a convolution or a pool lie, from the attributes that they all share.
import { OpyardError, type Shape } from '@opyard/core';
import { badFile } from '../errors.js';
import type { Call } from '../run/operator.js';

/** One spatial axis. Window `i` of `count` has `taps` taps, from `i * stride - before` on. `reach` is the length that they span. */
export type Axis = Readonly<
  Record<'length' | 'taps' | 'stride' | 'dilation' | 'reach' | 'before' | 'after' | 'count', number>
>;

const SHARES = { '': undefined, NOTSET: undefined, VALID: undefined, SAME_UPPER: Math.floor, SAME_LOWER: Math.ceil };

/** If `auto_pad` chooses the padding: from half of that, the share that comes before. */
export const shareOf = (call: Call) => call.choice('auto_pad', SHARES, 'NOTSET');

/** An attribute with `count` numbers, each of at least `least`, which is also their default. */
export function perAxis(call: Call, name: string, count: number, least: number): number[] {
  const values = call.ints(name) ?? [];
  if (values.length === 0) return Array<number>(count).fill(least);
  if (values.length === count && values.every((value) => value >= least)) return values;
  throw badFile(`Its '${name}' must be ${count} numbers of at least ${least}, not [${values.join(',')}].`);
}

/** The axes as the attributes give them, before `auto_pad` adds any padding. */
export function statedAxes(call: Call, lengths: Shape, kernel: Shape): Omit<Axis, 'count'>[] {
  const rank = lengths.length;
  if (kernel.length !== rank || rank === 0 || kernel.some((taps) => taps < 1))
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `A window of [${kernel.join(',')}] does not suit images of [${lengths.join(',')}].`,
    );
  const [strides, dilations, pads] = [
    perAxis(call, 'strides', rank, 1),
    perAxis(call, 'dilations', rank, 1),
    call.string('auto_pad', '') === 'VALID' ? Array<number>(2 * rank).fill(0) : perAxis(call, 'pads', 2 * rank, 0),
  ];
  return lengths.map((length, i) => {
    const [taps, dilation] = [kernel[i]!, dilations[i]!];
    return {
      length,
      taps,
      dilation,
      stride: strides[i]!,
      reach: (taps - 1) * dilation + 1,
      before: pads[i]!,
      after: pads[rank + i]!,
    };
  });
}

/** The axes of windows of the shape `kernel` over images of these lengths. */
export function windowAxes(call: Call, lengths: Shape, kernel: Shape): Axis[] {
  const share = shareOf(call);
  return statedAxes(call, lengths, kernel).map((axis) => {
    const { length, stride, reach } = axis;
    const needed = Math.max(0, (Math.ceil(length / stride) - 1) * stride + reach - length);
    const [before, after] = share ? [share(needed / 2), needed - share(needed / 2)] : [axis.before, axis.after];
    const steps = (before + length + after - reach) / stride;
    // A last window that would start past the image is left out.
    const roundsUp = call.flag('ceil_mode') && Math.ceil(steps) * stride < before + length;
    const count = 1 + (roundsUp ? Math.ceil(steps) : Math.floor(steps));
    if (count < 1) throw new OpyardError('SHAPE_MISMATCH', `A window of ${reach} does not fit an axis of ${length}.`);
    return { ...axis, before, after, count };
  });
}

/** The strides and paddings of some axes, as the built-in Functions take them. */
export const placing = (axes: readonly Pick<Axis, 'stride' | 'before' | 'after'>[]) => ({
  strides: axes.map(({ stride }) => stride),
  paddings: [...axes.map(({ before }) => before), ...axes.map(({ after }) => after)],
});
