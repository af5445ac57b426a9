import type { Shape } from '@opyard/core';
import { sidesOf, type Sides } from '../network/windows.js';
import { resultShape, type Convolution } from './axes.js';

type Four = readonly [number, number, number, number];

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
 * The geometry of a convolution along two axes, of images by filters of these shapes, or an error if they do not fit.
 * ConvGradInput has the first in `config.inputShape`, and ConvGradFilter the second in `config.filterShape`.
 */
export function geometryOf(inputShape: Shape, filterShape: Shape, config: Convolution): Geometry {
  const [, , outHeight, outWidth] = resultShape(inputShape, filterShape, config) as Four;
  const [batch, channels, height, width] = inputShape as Four;
  const [filters, groupChannels, filterHeight, filterWidth] = filterShape as Four;
  const [[strideY = 1, strideX = 1], [dilationY = 1, dilationX = 1]] = [config.strides, config.dilations];
  const { groups } = config;
  return {
    batch,
    channels,
    height,
    width,
    filters,
    filterHeight,
    filterWidth,
    outHeight,
    outWidth,
    groups,
    groupChannels,
    groupFilters: filters / groups,
    strideY,
    strideX,
    dilationY,
    dilationX,
    ...sidesOf(config.paddings),
  };
}
