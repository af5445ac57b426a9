import { OpyardError, broadcastShapes, defineFunction, formatSpec, kernel, normalizeAxis, z } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';
import { positionsOf, selectedShape } from './indices.js';

/** The elements at given indices along an axis. */
export const TakeAlongAxis = defineFunction({
  name: 'TakeAlongAxis',
  doc: "Picks from each line of x along an axis by that line's own indices, as NumPy's take_along_axis. The other axes broadcast.",
  shadowable: true,
  inputs: ['x', 'indices'],
  outputs: ['y'],
  config: z.object({ axis: z.int().default(-1).describe('The axis that the indices select along.') }),
  infer([x, indices], config) {
    const axis = normalizeAxis(config.axis, x.shape.length);
    if (indices.shape.length !== x.shape.length)
      throw new OpyardError(
        'SHAPE_MISMATCH',
        `'indices' is ${formatSpec(indices)}, but must have as many axes as ${formatSpec(x)}.`,
      );
    selectedShape(x, indices, axis);
    return [{ shape: broadcastShapes(x.shape.with(axis, 1), indices.shape), dtype: x.dtype }];
  },
  gradient: 'auto',
  examples: [
    {
      inputs: [
        { data: [1, 2, 3, 4], shape: [2, 2] },
        { data: [1, 0], shape: [2, 1], dtype: 'int64' },
      ],
      outputs: [{ data: [2, 3], shape: [2, 1] }],
    },
  ],
});

const take = kernel(TakeAlongAxis, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, context) {
    const [x, { shape }] = [inputs.at(0).tensor, outputs.at(0)];
    const axis = normalizeAxis(context.config.axis, shape.length);
    const positions = positionsOf(context, inputs.at(1), x.shape[axis]!, 'int32').broadcastTo(shape);
    const code = `(x, positions, i) => x.at(i.with(${axis}, positions.at(i)))`;
    context.calc(Generate, [x.broadcastTo(shape.with(axis, x.shape[axis]!)), positions], outputs, { shape, code });
  },
});

export const takingAlong = { functions: { TakeAlongAxis }, kernels: [take] } satisfies FunctionGroup;
