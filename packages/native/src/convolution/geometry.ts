import type { ConfigOutput, Shape } from '@opyard/core';
import type { Conv } from '@opyard/ops';

type Four = readonly [number, number, number, number];

/** The sizes of a convolution of images `x` by filters `w` that gives `y`. They are the same for its gradients. */
export function geometryOf(x: Shape, w: Shape, y: Shape, config: ConfigOutput<typeof Conv.config>) {
  const [batch, channels, height, width] = x as Four;
  const [filters, groupChannels, filterHeight, filterWidth] = w as Four;
  const [, , outHeight, outWidth] = y as Four;
  const { groups, strides, dilations, paddings } = config;
  const [taps, isPadded] = [filterHeight * filterWidth, paddings.some((padding) => padding > 0)];
  return {
    batch,
    channels,
    filters,
    groups,
    groupFilters: filters / groups,
    /** How many products each result sums. */
    depth: groupChannels * taps,
    isPadded,
    /** Whether the images are their own matrix of patches. */
    isPointwise: taps === 1 && strides.every((stride) => stride === 1) && !isPadded,
    /** Tap (i, j) of result (r, c) reads row `r * strideY + i * dilationY - padTop`, and likewise its column. */
    window: {
      height,
      width,
      outHeight,
      outWidth,
      filterHeight,
      filterWidth,
      strideY: strides[0]!,
      strideX: strides[1]!,
      dilationY: dilations[0]!,
      dilationX: dilations[1]!,
      padTop: paddings[0]!,
      padLeft: paddings[1]!,
    },
  };
}

export type Geometry = ReturnType<typeof geometryOf>;

/** The numbers from a start to before an end. */
export type Range = readonly [number, number];

/** Cuts a length into nearly equal ranges of at most `most`, or of one. */
export function rangesOf(length: number, most: number): Range[] {
  const step = Math.ceil(length / Math.ceil(length / Math.max(1, Math.floor(most))));
  return Array.from({ length: Math.ceil(length / step) }, (_, i) => [i * step, Math.min(length, (i + 1) * step)]);
}
