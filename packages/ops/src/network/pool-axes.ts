// Where the windows of a pool lie along each of its one to three axes.
import { OpyardError, type Shape, type TensorSpec } from '@opyard/core';
import { windowsOf, type Windows } from './windows.js';

/** The config of any pool or gradient. */
export interface Pooling {
  readonly window: readonly number[];
  readonly strides?: readonly number[] | undefined;
  readonly paddings: readonly number[];
  readonly ceilMode: boolean;
  readonly inputShape?: Shape;
}

/** One axis of the images. Window number `i` of `count` starts at `i * stride - before`. */
export type PoolAxis = Readonly<Record<'length' | 'window' | 'stride' | 'before' | 'count', number>>;

const AXIS_NAMES = ['length', 'height, width', 'depth, height, width'];

function checkRank(shape: Shape, { window, strides = window, paddings }: Pooling): void {
  const rank = window.length;
  if (shape.length !== rank + 2) {
    const expected = `[batch, channels, ${AXIS_NAMES[rank - 1]}]`;
    const reason = `With a window of ${window.join('x')}, 'x' must be ${expected}, not [${shape.join(',')}].`;
    throw new OpyardError('SHAPE_MISMATCH', reason);
  }
  if (strides.length !== rank) {
    throw new OpyardError('BAD_CONFIG', `'strides' has ${strides.length} values, but the window has ${rank} axes.`);
  }
  // The default, [0, 0], stands for no padding on any number of axes.
  if (![rank, 2 * rank].includes(paddings.length) && paddings.join() !== '0,0') {
    throw new OpyardError('BAD_CONFIG', `'paddings' needs ${rank} or ${2 * rank} values, but has ${paddings.length}.`);
  }
}

/** The axes of a pool over images of this shape. Padding is not counted, so every window must cover a pixel. */
export function poolAxes(shape: Shape, config: Pooling): PoolAxis[] {
  checkRank(shape, config);
  const { window: sizes, strides = sizes, paddings, ceilMode } = config;
  const axes = sizes.map((window, axis) => {
    const [length, stride, before] = [shape[axis + 2]!, strides[axis]!, paddings[axis] ?? 0];
    const room = before + length + (paddings[axis + sizes.length] ?? before);
    const steps = (room - window) / stride;
    // As in PyTorch, a last window that would start past the image is left out.
    const last = ceilMode && Math.ceil(steps) * stride < before + length ? Math.ceil(steps) : Math.floor(steps);
    return { length, window, stride, before, count: last + 1, room };
  });
  const listed = (key: 'length' | 'room') => axes.map((axis) => axis[key]).join('x');
  if (axes.some(({ count }) => count < 1)) {
    const reason = `A window of ${sizes.join('x')} does not fit a padded image of ${listed('room')}.`;
    throw new OpyardError('SHAPE_MISMATCH', reason);
  }
  if (paddings.some((padding, side) => padding >= sizes[side % sizes.length]!)) {
    const reason = `The paddings [${paddings.join(',')}] must be less than the window [${sizes.join(',')}].`;
    throw new OpyardError('BAD_CONFIG', reason);
  }
  if (axes.some(({ length }) => length === 0)) {
    throw new OpyardError('SHAPE_MISMATCH', `A ${listed('length')} image has no pixel to pool.`);
  }
  return axes;
}

/** The shape of the images of any pool or gradient: that of its last input, unless the config has it. */
export const imagesOf = (inputs: readonly (TensorSpec | undefined)[], config: object): Shape =>
  (config as Pooling).inputShape ?? inputs.at(-1)!.shape;

/** Whether some window reaches past the image along an axis. */
export const overhangs = ({ length, window, stride, before, count }: PoolAxis): boolean =>
  before > 0 || (count - 1) * stride + window > length;

/** For a hand-written kernel: the windows of a pool of two axes. What overhangs counts as padding. */
export function planarWindows(inputs: readonly (TensorSpec | undefined)[], config: object): Windows {
  const shape = imagesOf(inputs, config);
  const axes = poolAxes(shape, config as Pooling);
  const after = axes.map(({ length, window, stride, before, count }) =>
    Math.max(0, (count - 1) * stride + window - before - length),
  );
  return windowsOf(shape, { ...(config as Pooling), paddings: [...axes.map(({ before }) => before), ...after] });
}
