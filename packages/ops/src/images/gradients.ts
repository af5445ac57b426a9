// The gradient of a linear filter is the filter turned around, so it runs on the same fast kernels.
import { normalizeAxis, type KernelContext, type Tensor } from '@opyard/core';
import { gradientKernel } from '../gradient-kernel.js';
import { Flip, Pad } from '../movement/functions.js';
import { foldingCode } from '../movement/pad-modes.js';
import { Generate, Map } from '../primitives/functions.js';
import { PIXEL, asVolume, perAxis, type Border } from './image.js';
import { GaussianBlur, MeanFilter, Sobel, gaussianRadius } from './separable.js';
import { Convolve, Laplace } from './stencils.js';

type Call = KernelContext['call'];

/** Applies `turned`, a filter with zeros past the edges, and adds what falls there to the pixels that the border repeats. */
function spread(dy: Tensor, radii: readonly number[], edge: Border, call: Call, turned: (x: Tensor) => Tensor): Tensor {
  if (edge === 'constant') return turned(dy);
  let dx = turned(call(Pad, [dy], { pads: radii.map((radius) => [radius, radius] as const) })[0]);
  for (const [axis, before] of radii.entries()) {
    const [n, code] = [dy.shape[axis]!, foldingCode(edge === 'reflect' ? 'symmetric' : 'edge', axis, dx.dtype)];
    if (before > 0) dx = call(Generate, [dx], { shape: dx.shape.with(axis, n), constants: { before, n }, code })[0];
  }
  return dx;
}

/** An average with even weights is its own gradient, unless its border repeats the nearest pixel. */
const averaging = (fn: typeof GaussianBlur | typeof MeanFilter, key: string, radiusOf: (extent: number) => number) =>
  gradientKernel(fn, ([dy], give, { config, call, calc }) =>
    give(0, (dx) => {
      if (config.border !== 'nearest')
        return dx.dtype === dy!.dtype ? calc(fn.name, [dy!], [dx], config) : call(fn.name, [dy!], config)[0];
      const extents = perAxis(key, 'sigma' in config ? config.sigma : config.radius, dx);
      // One axis at a time, so that a wide window does not pad the corners of a thin stack.
      return extents.reduce((x, extent, axis) => {
        const only = extents.map((_, each) => (each === axis ? extent : 0));
        const turned = (padded: Tensor) => call(fn.name, [padded], { [key]: only, border: 'constant' })[0]!;
        return radiusOf(extent) > 0 ? spread(x, only.map(radiusOf), 'nearest', call, turned) : x;
      }, dy!.tensor);
    }),
  );

const sobel = gradientKernel(Sobel, ([dy, x], give, { config: { axis, border }, call }) =>
  give(0, ({ shape }) => {
    // Its weights are odd, so turning them around negates them.
    const negated = (seed: Tensor, along: number) =>
      spread(
        seed,
        shape.map(() => 1),
        border,
        call,
        (each) => call(Sobel, [each], { axis: along, border: 'constant' })[0],
      );
    if (axis !== undefined) return call('Negative', [negated(dy!.tensor, normalizeAxis(axis, shape.length))])[0];
    const [magnitude] = call(Sobel, [x!], { border });
    const parts = shape.map((_, along) => {
      const [slope] = call(Sobel, [x!], { axis: along, border });
      const code = '(dy, slope, magnitude) => (magnitude === 0 ? 0 : -dy * (slope / magnitude))';
      return negated(call(Map, [dy!, slope, magnitude], { code })[0]!, along);
    });
    return parts.reduce((sum, part) => sum.add(part));
  }),
);

// Its weights are even, and reach one pixel, where the nearest one is also the mirrored one.
const laplace = gradientKernel(Laplace, ([dy], give, { config, call }) =>
  give(0, () => call(Laplace, [dy!], config)[0]),
);

/** For each weight and each column of a band of rows, the sum of dy times the pixels that the weight met. */
const BAND_SUMS = /* js */ `(dy, padded, [z, band, i, j, k, x]) => {
  let sum = castLike(dy.at(0, 0, 0), 0);
  for (let y = band * rows; y < min((band + 1) * rows, dy.shape[1]); y++)
    sum += dy.at(z, y, x) * padded.at(z + i, y + j, x + k);
  return sum;
}`;

const convolve = gradientKernel(Convolve, ([seed, x, weights], give, { config: { border }, call }) => {
  const dy = seed!.tensor;
  const radii = weights!.shape.map((length) => length >> 1);
  give(0, () => {
    // An even length has no middle. A zero after the last weight gives it one.
    const [odd] = call(Pad, [weights!], { pads: weights!.shape.map((length) => [0, 1 - (length % 2)] as const) });
    const [flipped] = call(Flip, [odd]);
    return spread(dy, radii, border, call, (each) => call(Convolve, [each, flipped], { border: 'constant' })[0]);
  });
  give(1, ({ shape }) => {
    const [volume, window] = [asVolume(dy.shape), asVolume(shape)];
    const [depth, height, width] = window.map((length) => (length - 1) >> 1) as [number, number, number];
    const [padded] = call(Generate, [x!.tensor.reshape(volume)], {
      shape: volume.map((length, axis) => length + window[axis]! - 1),
      constants: { depth, height, width },
      code: {
        kernel: 'const [z, y, x] = input2; return pixel(input1, z - depth, y - height, x - width);',
        functions: PIXEL[border],
      },
    });
    // A band stays in the cache while every weight passes over it, and its sums take no more room than it does.
    const rows = Math.max(16, weights!.size);
    const [sums] = call(Generate, [dy.reshape(volume), padded], {
      shape: [volume[0], Math.ceil(volume[1] / rows), ...window, volume[2]],
      constants: { rows },
      code: BAND_SUMS,
    });
    return call(Flip, [sums.sum({ axis: [0, 1, 5] })])[0].reshape(shape);
  });
});

/** The kernels of the linear filters' gradients. */
export const gradientKernels = [
  averaging(GaussianBlur, 'sigma', gaussianRadius),
  averaging(MeanFilter, 'radius', (radius) => radius),
  sobel,
  laplace,
  convolve,
];
