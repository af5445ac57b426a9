import { OpyardError, defineFunction, formatSpec, isInteger, kernel, sameShape, z } from '@opyard/core';
import type { KernelContext, Tensor } from '@opyard/core';
import { Scatter } from '../indexing/functions.js';
import { Generate, Map } from '../primitives/functions.js';
import { namingStrays, type Allowed } from '../strays.js';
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

/** The portable kernel of LabelStatistics. Scatter's sums are the same on every run, and so are these. */
export const statisticsKernel = kernel(LabelStatistics, 'any', {
  calc(inputs, outputs, context) {
    const {
      config: { count },
      call,
      calc,
      empty,
    } = context;
    const [labels, image] = [inputs.at(0).tensor, inputs.at(1).tensor];
    const [area, mean, least, greatest, centroid] = outputs.all.map(({ tensor }) => tensor);
    const [rows] = namingStrays(labels, labelsUpTo(count), context, () =>
      call(Map, [labels], {
        constants: { count },
        code: `(label) => { check(label >= 0 && label <= count, "${STRAY_LABEL}"); return int32(label); }`,
      }),
    );
    // Row 0 collects the background, and is dropped.
    const collect = (
      updates: Tensor,
      combine: 'assign' | 'add' | 'min' | 'max',
      start = empty([count + 1], updates.dtype),
    ) => call(Scatter, [start, rows!, updates], { combine })[0];
    const regions = (column: Tensor) => column.slice([1, null]);
    const total = (code: string) => regions(collect(call(Generate, [image], { shape: image.shape, code })[0]!, 'add'));
    const divide = (sum: Tensor, into: Tensor) => calc(Map, [sum, area], [into], { code: '(a, b) => float32(a / b)' });

    calc(Map, [total('(image, index) => int64(1)')], [area], { code: '(area) => area' });
    divide(total('(image, index) => float64(image.at(index))'), mean!);
    image.shape.forEach((_, axis) =>
      divide(total(`(image, index) => int64(index[${axis}])`), centroid!.slice(null, axis)),
    );
    const member = collect(image, 'assign');
    calc(Map, [regions(collect(image, 'min', member))], [least], { code: '(x) => x' });
    calc(Map, [regions(collect(image, 'max', member))], [greatest], { code: '(x) => x' });
  },
});
