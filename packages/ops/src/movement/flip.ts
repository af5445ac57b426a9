import { defineFunction, kernel, normalizeAxes, z } from '@opyard/core';
import { Copy } from '../elementwise/copy.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';

/** A copy with axes reversed. */
export const Flip = defineFunction({
  name: 'Flip',
  doc: 'A copy of x with the elements along axes in reverse order.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ axis: z.axes().optional().describe('The axes to reverse; all if left out.') }),
  infer([{ shape, dtype }], { axis }) {
    normalizeAxes(axis, shape.length);
    return [{ shape, dtype }];
  },
  gradient: 'auto',
  examples: [{ inputs: [[1, 2, 3]], outputs: [[3, 2, 1]] }],
});

const flip = kernel(Flip, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, _, { config }) {
    const { shape } = inputs.at(0);
    const axes = normalizeAxes(config.axis, shape.length);
    return shape.map((_, axis) => [null, null, axes.includes(axis) ? -1 : 1] as const);
  },
  calc: (inputs, outputs, { plan, calc }) => calc(Copy, [inputs.at(0).tensor.slice(...plan)], outputs),
});

export const flipping = { functions: { Flip }, kernels: [flip] } satisfies FunctionGroup;
