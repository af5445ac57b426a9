// 3x3 filters by Winograd's F(2x2, 3x3): 16 products for four results, in place of 36. Larger tiles would save more, but
// with this one each result still depends on its own window alone, and the transforms only add and halve.
import { BufferArg, type Device, type DType, type Tensor } from '@opyard/core';
import { addressOf, prepare, roundUp } from '@opyard/cpu';
import { multiply, turned, type Tools } from '../products/multiply.js';
import type { Operands } from './direct.js';
import { rangesOf, type Geometry } from './geometry.js';
import { TERMS, emitResults, emitTerms } from './winograd-tiles.js';

/** With fewer channels or tiles, the transforms of the images or of the filters cost more than they save. */
const LEAST = { channels: 16, tiles: 128 };
/** A block's terms have about this many elements, to stay in the caches, but enough tiles to pay for packing the filters. */
const BLOCK = { elements: 2 ** 21, tiles: 512 };
/** A block is at least a line of tiles, so longer lines go to the direct method, which can cut them. */
const MOST_ELEMENTS = 2 ** 25;

/** The share of each of three taps in each of four terms, along one axis. */
const SHARES = [
  [1, 0, 0],
  [0.5, 0.5, 0.5],
  [0.5, -0.5, 0.5],
  [0, 0, 1],
];

/** The same for both axes, as [16, 9]. */
const FILTER_TRANSFORM = Float32Array.from(
  SHARES.flatMap((down) => SHARES.flatMap((across) => down.flatMap((a) => across.map((b) => a * b)))),
);

/** Whether the method can compute a convolution, or the gradient of its images, and is the faster. */
export function suitsWinograd(dtype: DType, { batch, channels, filters, groups, window }: Geometry): boolean {
  const { height, width, outHeight, outWidth, padTop, padLeft } = window;
  return (
    dtype === 'float32' &&
    [window.filterHeight, window.filterWidth].every((taps) => taps === 3) &&
    [groups, window.strideY, window.strideX, window.dilationY, window.dilationX].every((each) => each === 1) &&
    // The padding on each side is at most 2, which keeps the loads near the images.
    Math.max(padTop, padLeft, outHeight + 2 - height - padTop, outWidth + 2 - width - padLeft) <= 2 &&
    Math.min(channels, filters) >= LEAST.channels &&
    batch * outHeight * outWidth >= 4 * LEAST.tiles &&
    TERMS * (channels + filters) * (outWidth / 2) <= MOST_ELEMENTS
  );
}

/**
 * Plans the computation of `y`, or else of `x`, which is the convolution of `y` by the filters turned round. What it
 * gives returns false if the target is not all finite: the transforms make NaN of an infinity, so it must be redone.
 */
export function planWinograd(device: Device, g: Geometry, target: 'x' | 'y') {
  const { height, width, outHeight, outWidth, padTop, padLeft } = g.window;
  const images = { channels: g.channels, height, width };
  const results = { channels: g.filters, height: outHeight, width: outWidth };
  const isForward = target === 'y';
  const [from, to] = isForward ? [images, results] : [results, images];
  const padding = isForward ? { padTop, padLeft } : { padTop: 2 - padTop, padLeft: 2 - padLeft };

  const [down, across] = [Math.ceil(to.height / 2), Math.ceil(to.width / 2)];
  const most = Math.max(BLOCK.tiles, BLOCK.elements / (TERMS * (from.channels + to.channels)));
  const blocks = rangesOf(g.batch * down, most / across);
  // Room for the stores past the last line. An odd number of cache lines keeps the 16 terms in different sets.
  const step = roundUp(blocks[0]![1] * across + 3, 32) + 16;
  const transform = (emit: typeof emitTerms, side: typeof from, last: string) =>
    prepare(device, {
      emit,
      addresses: ['images', 'terms', 'first', 'last', last],
      words: { ...side, ...padding, down, across, step: 4 * step },
      tasks: side.channels,
      work: side.channels * TERMS * step,
    });
  const [toTerms, toResults] = [transform(emitTerms, from, 'zeros'), transform(emitResults, to, 'alarm')];

  return (tools: Tools, { x, w, y }: Operands): boolean => {
    const [source, result] = isForward ? [x, y] : [y, x];
    using shares = tools.empty([TERMS, 9], 'float32');
    new BufferArg(shares).array('cpu', 'float32').set(FILTER_TRANSFORM);
    using weights = tools.empty([TERMS, g.filters, g.channels], 'float32');
    const taps = isForward ? shares : shares.slice(null, [null, null, -1]);
    multiply(tools, taps, w.reshape([-1, 9]).T, weights.reshape([TERMS, -1]));

    using terms = tools.empty([from.channels, TERMS, step], 'float32');
    using sums = tools.empty([to.channels, TERMS, step], 'float32');
    using zeros = tools.empty([from.width], 'float32');
    using alarm = tools.empty([], 'int32');
    for (const [first, last] of blocks) {
      const stackOf = (all: Tensor) => all.slice(null, null, [0, (last - first) * across]).transpose([1, 0, 2]);
      toTerms(addressOf(source), addressOf(terms), first, last, addressOf(zeros));
      multiply(tools, isForward ? weights : turned(weights), stackOf(terms), stackOf(sums));
      toResults(addressOf(result), addressOf(sums), first, last, addressOf(alarm));
    }
    return new BufferArg(alarm).array('cpu')[0] === 0;
  };
}
