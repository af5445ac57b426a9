// A separable filter as passes along one axis each. Devices share the planning, and differ in how they run a pass.
import type { Tensor, KernelContext } from '@opyard/core';
import { Generate } from '../primitives/functions.js';
import { PIXEL, type Border, type Volume } from './image.js';

/** Combines the `2 * radius + 1` pixels around each one, along one axis of a stack. */
export type Pass = {
  readonly axis: number;
  /** From 1 to the axis's length, so a window reaches at most one mirror image. */
  readonly radius: number;
  readonly border: Border;
} & ({ readonly combine: 'sum'; readonly weights: readonly number[] } | { readonly combine: 'min' | 'max' });

/** A weighted sum. Weights further away than the axis is long go to the nearer place that holds the same pixel. */
export function weightedPass(volume: Volume, axis: number, border: Border, given: readonly number[]): Pass {
  const [length, reach] = [volume[axis]!, given.length >> 1];
  const radius = Math.min(reach, length);
  const weights = Array.from({ length: 2 * radius + 1 }, () => 0);
  given.forEach((weight, k) => {
    const offset = k - reach;
    const beyond = Math.max(0, Math.abs(offset) - radius);
    const back = border === 'reflect' ? 2 * length * Math.ceil(beyond / (2 * length)) : beyond;
    weights[radius + offset - Math.sign(offset) * back]! += weight;
  });
  return { axis, radius, border, combine: 'sum', weights };
}

/** A minimum or a maximum. A window as long as the axis already sees all that a longer one would. */
export function extremePass(volume: Volume, axis: number, border: Border, combine: 'min' | 'max', reach: number): Pass {
  return { axis, radius: Math.min(reach, volume[axis]!), border, combine };
}

/** Runs one pass on the primitives, between stacks. */
export function portablePass(pass: Pass, from: Tensor, to: Tensor, context: KernelContext<object, unknown>): void {
  const { axis, radius, border, combine } = pass;
  const position = (offset: string) => ['z', 'y', 'x'].map((name, i) => (i === axis ? `${name} + ${offset}` : name));
  const at = (offset: string) => `pixel(input1, ${position(offset).join(', ')})`;
  const weights = pass.combine === 'sum' ? [context.tensor(pass.weights, { dtype: to.dtype })] : [];
  const [start, step] =
    combine === 'sum'
      ? [`${to.dtype}(0)`, `result + input2.at(k + radius) * ${at('k')}`]
      : [at('0'), `${combine}(result, ${at('k')})`];
  const kernel = /* js */ `
    const [z, y, x] = input${2 + weights.length};
    let result = ${start};
    for (let k = -radius; k <= radius; k++) result = ${step};
    return result;`;
  const code = { kernel, functions: PIXEL[border] };
  context.calc(Generate, [from, ...weights], [to], { shape: to.shape, constants: { radius }, code });
}
