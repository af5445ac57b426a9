import { defineFunction, kernel, normalizeAxes, z } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Roll } from '../movement/roll.js';

/** A spectrum with the zero frequency in the middle. */
export const FftShift = defineFunction({
  name: 'FftShift',
  doc: "Moves the zero frequency to the middle of each axis, as NumPy's fftshift, or back, as ifftshift.",
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({
    axes: z.axes().optional().describe('The axes to shift; all if left out.'),
    inverse: z.boolean().default(false).describe('Undoes a shift. It differs only along an axis of odd length.'),
  }),
  infer([{ shape, dtype }], { axes }) {
    normalizeAxes(axes, shape.length);
    return [{ shape, dtype }];
  },
  gradient: 'auto',
  examples: [{ inputs: [[0, 1, 2, -2, -1]], outputs: [[-2, -1, 0, 1, 2]] }],
});

const fftShift = kernel(FftShift, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, { config, calc }) {
    const { shape } = inputs.at(0);
    const axis = normalizeAxes(config.axes, shape.length);
    const shift = axis.map((each) => (config.inverse ? Math.ceil : Math.floor)(shape[each]! / 2));
    calc(Roll, inputs, outputs, { shift, axis });
  },
});

/** FftShift, with its portable kernel. */
export const shifting = { functions: { FftShift }, kernels: [fftShift] } satisfies FunctionGroup;
