import { defineFunction, kernel, permutationOf, z } from '@opyard/core';
import { Copy } from '../elementwise/copy.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';

/** A row-major copy with the axes in another order. */
export const Transpose = defineFunction({
  name: 'Transpose',
  doc: 'A copy of x with its axes in another order.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({
    axes: z.array(z.int()).readonly().optional().describe('The new order of the axes; reversed if left out.'),
  }),
  infer: ([{ shape, dtype }], { axes }) => [
    { shape: permutationOf(axes, shape.length).map((axis) => shape[axis]!), dtype },
  ],
  gradient: 'auto',
  examples: [{ inputs: [[[1, 2, 3]]], outputs: [[[1], [2], [3]]] }],
});

// Both devices tile a Map whose operands lie in different orders, so a transposition needs no kernel of its own.
const transpose = kernel(Transpose, 'any', {
  handles: HANDLES_ALL,
  calc: (inputs, outputs, { config, calc }) => calc(Copy, [inputs.at(0).tensor.transpose(config.axes)], outputs),
});

export const transposition = { functions: { Transpose }, kernels: [transpose] } satisfies FunctionGroup;
