import { OpyardError, defineFunction, formatSpec, isInteger, sameShape, z } from '@opyard/core';
import type { KernelContext, Tensor } from '@opyard/core';
import { Map } from '../primitives/functions.js';
import type { Allowed } from '../strays.js';
import { checkReal, imageShape } from './image.js';

/** The labels that the background and `count` rows stand for. */
export const labelsUpTo = (count: number): Allowed => ({
  least: 0,
  greatest: count,
  refuse: (label) => `The label ${label} is ${label < 0 ? 'negative' : `above 'count', which is ${count}`}.`,
});

/** What kernel code says of any other. */
export const STRAY_LABEL = "A label is negative, or above 'count'.";

/** Measures each labelled region. */
export const LabelStatistics = defineFunction({
  name: 'LabelStatistics',
  doc: 'Measures the regions 1 to count, a row each. One with no pixels has area, min and max 0, and the rest NaN.',
  inputs: ['labels', 'image'],
  outputs: ['area', 'mean', 'min', 'max', 'centroid'],
  config: z.object({
    count: z
      .int()
      .min(0)
      .max(2 ** 31 - 2)
      .describe('The greatest label, or any number above it.'),
  }),
  infer([labels, image], { count }) {
    if (!isInteger(labels.dtype)) {
      throw new OpyardError(
        'DTYPE_MISMATCH',
        `Labels are integers, not ${labels.dtype}. Label makes them from a mask.`,
      );
    }
    checkReal('image', image);
    if (!sameShape(imageShape(labels), image.shape)) {
      throw new OpyardError(
        'SHAPE_MISMATCH',
        `The labels are ${formatSpec(labels)}, but the image ${formatSpec(image)}.`,
      );
    }
    const columns = (['int64', 'float32', image.dtype, image.dtype] as const).map((dtype) => ({
      shape: [count],
      dtype,
    }));
    return [...columns, { shape: [count, image.shape.length], dtype: 'float32' }];
  },
  examples: [
    {
      inputs: [{ data: [[1, 1, 0, 2]], dtype: 'int32' }, [[3, 5, 9, 7]]],
      config: { count: 2 },
      outputs: [
        [2, 1],
        [4, 7],
        [3, 7],
        [5, 7],
        [
          [0, 0.5],
          [0, 3],
        ],
      ],
    },
  ],
});

/** Labels as int32, for device kernels. One that int32 cannot hold stays out of range. */
export function labelsAsInt32(labels: Tensor, call: KernelContext['call']): Tensor {
  if (labels.dtype === 'int32') return labels;
  return call(Map, [labels], { code: '(label) => int32(label) === label ? int32(label) : int32(-1)' })[0]!;
}
