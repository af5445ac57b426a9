import { OpyardError, z, type ConfigOutput, type Shape } from '@opyard/core';
import { fourAxes } from '../network/arguments.js';
import { paddings, pair, sidesOf, type Sides } from '../network/windows.js';

/** The config that Conv and its gradients share. */
export const convolution = z.object({
  strides: pair.default([1, 1]).describe("The filter's step down and across."),
  paddings,
  dilations: pair.default([1, 1]).describe("The distance between the filter's taps, down and across."),
  groups: z.int().min(1).default(1).describe('Splits the channels and the filters into this many separate groups.'),
});

/**
 * The sizes of a convolution, the same for Conv and both gradients. x is [batch, channels, height, width], w is
 * [filters, groupChannels, filterHeight, filterWidth] and y is [batch, filters, outHeight, outWidth]. Tap (i, j) of
 * output (r, c) reads row `r * strideY + i * dilationY - padTop` and column `c * strideX + j * dilationX - padLeft`.
 */
export type Geometry = Sides & {
  readonly batch: number;
  readonly channels: number;
  readonly height: number;
  readonly width: number;
  readonly filters: number;
  readonly filterHeight: number;
  readonly filterWidth: number;
  readonly outHeight: number;
  readonly outWidth: number;
  readonly groups: number;
  /** `channels / groups` */
  readonly groupChannels: number;
  /** `filters / groups` */
  readonly groupFilters: number;
  readonly strideY: number;
  readonly strideX: number;
  readonly dilationY: number;
  readonly dilationX: number;
};

/**
 * The geometry of a convolution of images by filters of these shapes, or an error if they do not fit.
 * ConvGradInput has the first in `config.inputShape`, and ConvGradFilter the second in `config.filterShape`.
 */
export function geometryOf(inputShape: Shape, filterShape: Shape, config: ConfigOutput<typeof convolution>): Geometry {
  const [batch, channels, height, width] = fourAxes('x', inputShape);
  const [filters, groupChannels, filterHeight, filterWidth] = fourAxes(
    'w',
    filterShape,
    'filters, channels / groups, height, width',
  );
  const [[strideY = 1, strideX = 1], [dilationY = 1, dilationX = 1]] = [config.strides, config.dilations];
  const { groups } = config;
  const sides = sidesOf(config.paddings);
  const refuse = (reason: string) =>
    new OpyardError(
      'SHAPE_MISMATCH',
      `Filters [${filterShape.join(',')}] do not fit images [${inputShape.join(',')}]: ${reason}.`,
    );

  if (groupChannels * groups !== channels) {
    throw refuse(`with groups = ${groups} they read ${groupChannels * groups} channels, not ${channels}`);
  }
  if (filters % groups !== 0) throw refuse(`${filters} filters do not divide into ${groups} groups`);
  if (filterHeight === 0 || filterWidth === 0) throw refuse('they have no taps');
  const [spanY, spanX] = [(filterHeight - 1) * dilationY + 1, (filterWidth - 1) * dilationX + 1];
  const [roomY, roomX] = [sides.padTop + height + sides.padBottom, sides.padLeft + width + sides.padRight];
  if (spanY > roomY || spanX > roomX)
    throw refuse(`they span ${spanY}x${spanX}, and a padded image is ${roomY}x${roomX}`);

  return {
    batch,
    channels,
    height,
    width,
    filters,
    filterHeight,
    filterWidth,
    outHeight: Math.floor((roomY - spanY) / strideY) + 1,
    outWidth: Math.floor((roomX - spanX) / strideX) + 1,
    groups,
    groupChannels,
    groupFilters: filters / groups,
    strideY,
    strideX,
    dilationY,
    dilationX,
    ...sides,
  };
}
