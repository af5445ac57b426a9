// Filters that are a little arithmetic on the results of others.
import { defineFunction, kernel, z } from '@opyard/core';
import { HANDLES_ALL_BUT_OVERLAP } from '../function-group.js';
import { Map } from '../primitives/functions.js';
import { REAL_DTYPES, averagedDType, border, extents, perAxis } from './image.js';
import { GaussianBlur, MaximumFilter, MinimumFilter, Sobel, gaussianRadius, overBox } from './separable.js';
import { inFloat64, isWideInteger } from './wide-integers.js';

/** One Gaussian blur minus another. */
export const DifferenceOfGaussians = defineFunction({
  name: 'DifferenceOfGaussians',
  doc: 'An image blurred by sigma1, minus the image blurred by sigma2.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REAL_DTYPES,
  config: z.object({
    sigma1: extents('number', 'The standard deviation of the first blur'),
    sigma2: extents('number', 'The standard deviation of the blur that is subtracted'),
    border,
  }),
  infer([x], { sigma1, sigma2 }) {
    perAxis('sigma1', sigma1, x);
    perAxis('sigma2', sigma2, x);
    return [{ shape: x.shape, dtype: averagedDType(x.dtype) }];
  },
  chunking: {
    halo({ sigma1, sigma2 }, [x]) {
      const others = perAxis('sigma2', sigma2, x);
      return perAxis('sigma1', sigma1, x).map((sigma, axis) => gaussianRadius(Math.max(sigma, others[axis]!)));
    },
    temporaries: 5,
  },
  gradient: 'auto',
  examples: [
    {
      inputs: [[[0, 0, 100, 0]]],
      config: { sigma1: 0, sigma2: 0.5 },
      outputs: [[[-0.02638651, -10.645077, 21.342926, -10.645077]]],
    },
  ],
});

/** An image minus its opening. */
export const TopHat = defineFunction({
  name: 'TopHat',
  doc: 'An image minus its opening by a box, which leaves the bright features that are smaller than the box.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REAL_DTYPES,
  config: overBox,
  infer([x], { radius }) {
    perAxis('radius', radius, x);
    return [{ shape: x.shape, dtype: x.dtype }];
  },
  chunking: { halo: ({ radius }, [x]) => perAxis('radius', radius, x).map((each) => 2 * each), temporaries: 4 },
  examples: [{ inputs: [[[2, 2, 9, 3, 3]]], config: { radius: 1 }, outputs: [[[0, 0, 6, 0, 0]]] }],
});

/** The kernels of this file's Functions, and of Sobel's magnitude. */
export const compositeKernels = [
  kernel(DifferenceOfGaussians, 'any', {
    handles: HANDLES_ALL_BUT_OVERLAP,
    calc(inputs, outputs, context) {
      if (isWideInteger(inputs.at(0).dtype)) return inFloat64(DifferenceOfGaussians, inputs, outputs, context);
      const {
        config: { sigma1, sigma2, border },
        call,
        calc,
      } = context;
      const blurs = [sigma1, sigma2].flatMap((sigma) => call(GaussianBlur, [inputs.at(0).tensor], { sigma, border }));
      calc(Map, blurs, outputs, { code: '(a, b) => a - b' });
    },
  }),
  kernel(TopHat, 'any', {
    handles: HANDLES_ALL_BUT_OVERLAP,
    calc(inputs, outputs, { config, call, calc }) {
      const x = inputs.at(0).tensor;
      const [opened] = call(MaximumFilter, call(MinimumFilter, [x], config), config);
      calc(Map, [x, opened], outputs, { code: x.dtype === 'bool' ? '(a, b) => a !== b' : '(a, b) => a - b' });
    },
  }),
  kernel(Sobel, 'any', {
    name: 'magnitude',
    handles: HANDLES_ALL_BUT_OVERLAP,
    accepts: (_, { axis }) => axis === undefined || 'takes no axis',
    calc(inputs, outputs, { config, call, calc }) {
      const x = inputs.at(0).tensor;
      const slopes = x.shape.flatMap((_, axis) => call(Sobel, [x], { ...config, axis }));
      const names = slopes.map((_, axis) => `slope${axis}`).join(', ');
      calc(Map, slopes, outputs, { code: `(${names}) => hypot(${names})` });
    },
  }),
];
