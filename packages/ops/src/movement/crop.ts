import { OpyardError, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import type { AxisSlice, Shape, TensorSpec } from '@opyard/core';
import { Copy } from '../elementwise/copy.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Pad, checkPerAxis } from './pad.js';
import { checkAssignable, copyInto } from './parts.js';

const corner = z.array(z.int()).readonly().describe("The index of the window's first element.");

/** The slices of a window, which must lie inside `whole`. */
function windowOf(whole: TensorSpec, start: readonly number[], shape: Shape): AxisSlice[] {
  checkPerAxis('corner', start, whole);
  const window = `A window of [${shape.join(',')}]`;
  if (shape.length !== whole.shape.length) {
    throw new OpyardError('SHAPE_MISMATCH', `${window} does not have the rank of ${formatSpec(whole)}.`);
  }
  return start.map((first, axis) => {
    const end = first + shape[axis]!;
    if (first >= 0 && end <= whole.shape[axis]!) return [first, end];
    throw new OpyardError(
      'OUT_OF_RANGE',
      `${window} at [${start.join(',')}] leaves axis ${axis} of ${formatSpec(whole)}.`,
    );
  });
}

/** A copy of a window. */
export const Crop = defineFunction({
  name: 'Crop',
  doc: 'A copy of a window of x.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ corner, shape: z.shape().describe("The window's shape.") }),
  infer([x], config) {
    windowOf(x, config.corner, config.shape);
    return [{ shape: config.shape, dtype: x.dtype }];
  },
  examples: [{ inputs: [[1, 2, 3, 4]], config: { corner: [1], shape: [2] }, outputs: [[2, 3]] }],
  gradient: 'CropGrad',
});

/** The gradient of {@link Crop}. */
export const CropGrad = defineFunction({
  name: 'CropGrad',
  doc: 'The gradient of Crop: dy in its window, and zeros around it.',
  inputs: ['dy'],
  outputs: ['dx'],
  config: z.object({ corner, inputShape: z.shape().describe('The shape that was cropped.') }),
  infer([dy], config) {
    const dx = { shape: config.inputShape, dtype: dy.dtype };
    windowOf(dx, config.corner, dy.shape);
    return [dx];
  },
  examples: [{ inputs: [[2, 3]], config: { corner: [1], inputShape: [4] }, outputs: [[0, 2, 3, 0]] }],
});

/** A copy with a window replaced. */
export const Paste = defineFunction({
  name: 'Paste',
  doc: 'A copy of x with the patch in place of a window. With x as the output, only the window is written.',
  inputs: ['x', 'patch'],
  outputs: ['y'],
  config: z.object({ corner }),
  infer([x, patch], config) {
    checkAssignable('patch', patch, x);
    windowOf(x, config.corner, patch.shape);
    return [{ shape: x.shape, dtype: x.dtype }];
  },
  examples: [{ inputs: [[1, 2, 3, 4], [9]], config: { corner: [2] }, outputs: [[1, 2, 9, 4]] }],
});

const crop = kernel(Crop, 'any', {
  handles: HANDLES_ALL,
  plan: (inputs, _, { config }) => windowOf(inputs.at(0), config.corner, config.shape),
  calc: (inputs, outputs, { plan, calc }) => calc(Copy, [inputs.at(0).tensor.slice(...plan)], outputs),
});

const cropGrad = kernel(CropGrad, 'any', {
  handles: HANDLES_ALL,
  forwards: true,
  plan: (inputs, _, { config }) => ({
    pads: config.corner.map((first, axis) => [first, config.inputShape[axis]! - first - inputs.at(0).shape[axis]!]),
  }),
  calc: (inputs, outputs, { plan, calc }) => calc(Pad, inputs, outputs, plan),
});

const paste = kernel(Paste, 'any', {
  handles: { strided: true, overlap: 'elementwise', wholeOutput: true },
  plan: (inputs, _, { config }) => windowOf(inputs.at(0), config.corner, inputs.at(1).shape),
  calc(inputs, outputs, { plan, calc }) {
    const [x, patch, y] = [inputs.at(0).tensor, inputs.at(1), outputs.at(0).tensor];
    if (patch.size < y.size && !x.sharesStorage(y)) copyInto(calc, x, y);
    copyInto(calc, patch, y.slice(...plan));
  },
});

export const cropping = {
  functions: { Crop, CropGrad, Paste },
  kernels: [crop, cropGrad, paste],
} satisfies FunctionGroup;
