import { defineFunction, kernel, z, type TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate, Map } from '../primitives/functions.js';
import { FLOATS, expectIntegers, expectShape, fourAxes } from './arguments.js';

const scaling = z.object({ value: z.number().describe('Multiplies what is inside the box.') });

function scaled(name: string, images: TensorSpec, indices: TensorSpec): TensorSpec[] {
  expectShape('indices', indices, [fourAxes(name, images.shape)[0], 6]);
  expectIntegers('indices', indices);
  return [images];
}

const example = {
  inputs: [
    { shape: [1, 1, 2, 3], data: [1, 2, 3, 4, 5, 6] },
    { dtype: 'int32', data: [[1, 1, 2, 2, 1, 2]] },
  ],
  config: { value: 10 },
  outputs: [{ shape: [1, 1, 2, 3], data: [1, 2, 3, 40, 50, 6] }],
} as const;

/** Scales a box of each image. */
export const ScaleSubRegion = defineFunction({
  name: 'ScaleSubRegion',
  doc: "Multiplies one box of each image [N, C, H, W] by value. indices [N, 6] holds the box's first and last channel, row and column, counted from 1.",
  inputs: ['x', 'indices'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: scaling,
  infer: ([x, indices]) => scaled('x', x, indices),
  gradient: 'ScaleSubRegionGrad',
  examples: [example],
});

/** The gradient of ScaleSubRegion. */
export const ScaleSubRegionGrad = defineFunction({
  name: 'ScaleSubRegionGrad',
  doc: "ScaleSubRegion's gradient, which scales the same boxes of dy.",
  inputs: ['dy', 'indices'],
  outputs: ['dx'],
  dtypes: FLOATS,
  config: scaling,
  infer: ([dy, indices]) => scaled('dy', dy, indices),
  examples: [example],
});

// A box is the product of three ranges, so each axis gets a short mask. That also checks the indices before any write.
const MASK = `(indices, [n, position]) => {
  const first = int64(indices.at(n, 2 * axis)), last = int64(indices.at(n, 2 * axis + 1));
  check(first >= 1 && first <= last && last <= length, 'A box must have 1 <= first <= last <= length along each axis.');
  return position + 1 >= first && position < last;
}`;

const kernels = [ScaleSubRegion, ScaleSubRegionGrad].map((fn) =>
  kernel(fn, 'any', {
    handles: HANDLES_ALL,
    calc(inputs, outputs, { config, call, calc }) {
      const { shape, dtype } = inputs.at(0);
      const masks = shape.slice(1).map((length, axis) => {
        const [mask] = call(Generate, [inputs.at(1)], {
          shape: [shape[0]!, length],
          code: MASK,
          constants: { axis, length },
        });
        return mask!.reshape([shape[0]!, 1, 1, 1].with(axis + 1, length));
      });
      const code = `(x, channel, row, column) => channel && row && column ? ${workingDType(dtype)}(x) * value : x`;
      calc(Map, [inputs.at(0), ...masks], outputs, { code, constants: config, dtype });
    },
  }),
);

/** ScaleSubRegion and its gradient, with their portable kernels. */
export const subRegionScaling = { functions: { ScaleSubRegion, ScaleSubRegionGrad }, kernels } satisfies FunctionGroup;
