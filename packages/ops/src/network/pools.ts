import { defineFunction, z, type Shape, type TensorSpec } from '@opyard/core';
import { FLOATS, REALS, expectShape, promoted } from './arguments.js';
import { poolAxes, type Pooling } from './pool-axes.js';
import { extent, padding } from './windows.js';

const extents = z.array(extent).min(1).max(3).readonly();

const pooling = z.object({
  window: extents.describe("The window's length along each of one to three axes."),
  strides: extents.optional().describe("The window's step along each axis; its own size if left out."),
  paddings: z
    .array(padding)
    .min(1)
    .max(6)
    .readonly()
    .default([0, 0])
    .describe('The padding on both sides of each axis; or that before each axis, and then that after each.'),
  ceilMode: z.boolean().default(false).describe('Whether a last window may reach past the padding.'),
});

const pooledShape = (shape: Shape, config: Pooling): Shape => [
  ...shape.slice(0, 2),
  ...poolAxes(shape, config).map(({ count }) => count),
];

const image = { shape: [1, 1, 2, 4], data: [1, 6, 3, 4, 5, 2, 8, 7] };
const pooled = (...data: number[]) => ({ shape: [1, 1, 1, 2], data });
const overlapping = { window: [2, 3], strides: [1, 1] };

/** The greatest value of each window. */
export const MaxPool = defineFunction({
  name: 'MaxPool',
  doc: 'The greatest value in each window of images [N, C, ...], with one to three more axes. Padding is not counted, and a NaN wins.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REALS,
  config: pooling,
  infer: ([x], config) => [{ shape: pooledShape(x.shape, config), dtype: x.dtype }],
  gradient: 'MaxPoolGrad',
  examples: [
    { inputs: [image], config: { window: [2, 2] }, outputs: [pooled(6, 8)] },
    { inputs: [image], config: overlapping, outputs: [pooled(8, 8)] },
  ],
});

/** The gradient of MaxPool. */
export const MaxPoolGrad = defineFunction({
  name: 'MaxPoolGrad',
  doc: "MaxPool's gradient: each window's dy goes to its first maximum.",
  inputs: ['dy', 'x'],
  outputs: ['dx'],
  dtypes: REALS,
  config: pooling,
  infer([dy, x], config): TensorSpec[] {
    expectShape('dy', dy, pooledShape(x.shape, config));
    return [{ shape: x.shape, dtype: promoted(dy, x) }];
  },
  examples: [
    {
      inputs: [pooled(1, 2), image],
      config: { window: [2, 2] },
      outputs: [{ ...image, data: [0, 1, 0, 0, 0, 0, 2, 0] }],
    },
  ],
});

/** The mean of each window. */
export const AveragePool = defineFunction({
  name: 'AveragePool',
  doc: 'The mean of each window of images [N, C, ...], with one to three more axes. Padding is not counted.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: pooling,
  infer: ([x], config) => [{ shape: pooledShape(x.shape, config), dtype: x.dtype }],
  gradient: 'AveragePoolGrad',
  examples: [
    { inputs: [image], config: { window: [2, 2] }, outputs: [pooled(3.5, 5.5)] },
    { inputs: [image], config: { window: [2, 3], paddings: [0, 1] }, outputs: [pooled(3.5, 5.5)] },
  ],
});

/** The gradient of AveragePool. */
export const AveragePoolGrad = defineFunction({
  name: 'AveragePoolGrad',
  doc: "AveragePool's gradient: each window's dy is shared among its pixels.",
  inputs: ['dy'],
  outputs: ['dx'],
  dtypes: FLOATS,
  config: pooling.extend({ inputShape: z.shape().describe("The shape of AveragePool's x.") }),
  infer([dy], config): TensorSpec[] {
    expectShape('dy', dy, pooledShape(config.inputShape, config));
    return [{ shape: config.inputShape, dtype: dy.dtype }];
  },
  examples: [
    {
      inputs: [pooled(6, 12)],
      config: { ...overlapping, inputShape: image.shape },
      outputs: [{ ...image, data: [1, 3, 3, 2, 1, 3, 3, 2] }],
    },
  ],
});
