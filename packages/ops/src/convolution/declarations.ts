import { OpyardError, defineFunction, formatSpec, z, type TensorSpec } from '@opyard/core';
import { REALS, expectShape, promoted } from '../network/arguments.js';
import { convolution, resultShape } from './axes.js';

const image = { shape: [1, 1, 2, 3], data: [1, 2, 3, 4, 5, 6] };
const filter = { shape: [1, 1, 2, 2], data: [1, 0, 2, -1] };
const upstream = { shape: [1, 1, 1, 2], data: [1, 10] };

/** The convolution of a neural network. */
export const Conv = defineFunction({
  name: 'Conv',
  doc: 'Cross-correlates images x [N, C, H, W] with filters w [M, C / groups, kh, kw], and adds bias [M]. There may also be one spatial axis, or three.',
  inputs: ['x', 'w', 'bias?'],
  outputs: ['y'],
  dtypes: REALS,
  config: convolution,
  infer([x, w, bias], config) {
    const shape = resultShape(x.shape, w.shape, config);
    if (bias) expectShape('bias', bias, [shape[1]!]);
    return [{ shape, dtype: bias ? promoted(x, w, bias) : promoted(x, w) }];
  },
  gradient: ['ConvGradInput', 'ConvGradFilter', 'ConvGradBias'],
  examples: [
    { inputs: [image, filter], outputs: [{ shape: [1, 1, 1, 2], data: [4, 6] }] },
    {
      inputs: [image, filter],
      config: { strides: [2, 2], paddings: [1, 1] },
      outputs: [{ shape: [1, 1, 2, 2], data: [-1, 1, 0, 5] }],
    },
    { inputs: [image, filter, [10]], outputs: [{ shape: [1, 1, 1, 2], data: [14, 16] }] },
  ],
});

/** The gradient of Conv with respect to its images. */
export const ConvGradInput = defineFunction({
  name: 'ConvGradInput',
  doc: "The gradient of Conv's images, which is also the transposed convolution of dy.",
  inputs: ['dy', 'w'],
  outputs: ['dx'],
  dtypes: REALS,
  config: convolution.extend({ inputShape: z.shape().describe("The shape of Conv's x.") }),
  infer([dy, w], config): TensorSpec[] {
    expectShape('dy', dy, resultShape(config.inputShape, w.shape, config));
    return [{ shape: config.inputShape, dtype: promoted(dy, w) }];
  },
  examples: [
    {
      inputs: [upstream, filter],
      config: { inputShape: image.shape },
      outputs: [{ ...image, data: [1, 10, 0, 2, 19, -10] }],
    },
  ],
});

/** The gradient of Conv with respect to its filters. */
export const ConvGradFilter = defineFunction({
  name: 'ConvGradFilter',
  doc: "The gradient of Conv's filters, summed over the batch.",
  inputs: ['dy', 'x'],
  outputs: ['dw'],
  dtypes: REALS,
  config: convolution.extend({ filterShape: z.shape().describe("The shape of Conv's w.") }),
  infer([dy, x], config): TensorSpec[] {
    expectShape('dy', dy, resultShape(x.shape, config.filterShape, config));
    return [{ shape: config.filterShape, dtype: promoted(dy, x) }];
  },
  examples: [
    {
      inputs: [upstream, image],
      config: { filterShape: filter.shape },
      outputs: [{ ...filter, data: [21, 32, 54, 65] }],
    },
  ],
});

/** The gradient of Conv with respect to its bias. */
export const ConvGradBias = defineFunction({
  name: 'ConvGradBias',
  doc: "The gradient of Conv's bias: dy, summed over all but its channels.",
  shadowable: true,
  inputs: ['dy'],
  outputs: ['dbias'],
  dtypes: REALS,
  config: convolution,
  infer([dy]): TensorSpec[] {
    if (dy.shape.length >= 3) return [{ shape: [dy.shape[1]!], dtype: dy.dtype }];
    throw new OpyardError('SHAPE_MISMATCH', `'dy' must be [batch, channels, ...], but is ${formatSpec(dy)}.`);
  },
  examples: [{ inputs: [upstream], outputs: [[11]] }],
});
