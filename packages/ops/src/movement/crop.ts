import { OpyardError, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import type { AxisSlice, BufferArgs, KernelContext, Shape, TensorSpec } from '@opyard/core';
import { Copy } from '../elementwise/copy.js';
import { HANDLES_ALL, IN_PLACE, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';
import { checkCorner, cornerCode, movedIndex } from './moving-corner.js';
import { Pad, checkPerAxis } from './pad.js';
import { checkAssignable, copyInto } from './parts.js';

const corner = z
  .array(z.int())
  .readonly()
  .optional()
  .describe("The index of the window's first element, unless that is an input.");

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

/** Refuses a window that cannot lie inside `whole`. A corner in a tensor is checked when the call runs. */
function checkWindow(whole: TensorSpec, moving: TensorSpec | undefined, fixed: Shape | undefined, shape: Shape): void {
  checkCorner(moving, fixed, whole);
  windowOf(whole, fixed ?? whole.shape.map(() => 0), shape);
}

/** A copy of a window. */
export const Crop = defineFunction({
  name: 'Crop',
  doc: 'A copy of a window of x. With the corner in an integer tensor, a replay can move it.',
  inputs: ['x', 'corner?'],
  outputs: ['y'],
  config: z.object({ corner, shape: z.shape().describe("The window's shape.") }),
  infer([x, moving], config) {
    checkWindow(x, moving, config.corner, config.shape);
    return [{ shape: config.shape, dtype: x.dtype }];
  },
  examples: [
    { inputs: [[1, 2, 3, 4]], config: { corner: [1], shape: [2] }, outputs: [[2, 3]] },
    { inputs: [[1, 2, 3, 4], { data: [2], dtype: 'int32' }], config: { shape: [2] }, outputs: [[3, 4]] },
  ],
  gradient: 'CropGrad',
});

/** The gradient of {@link Crop}. */
export const CropGrad = defineFunction({
  name: 'CropGrad',
  doc: 'The gradient of Crop: dy in its window, and zeros around it.',
  inputs: ['dy', 'corner?'],
  outputs: ['dx'],
  config: z.object({ corner, inputShape: z.shape().describe('The shape that was cropped.') }),
  infer([dy, moving], config) {
    const dx = { shape: config.inputShape, dtype: dy.dtype };
    checkWindow(dx, moving, config.corner, dy.shape);
    return [dx];
  },
  examples: [
    { inputs: [[2, 3]], config: { corner: [1], inputShape: [4] }, outputs: [[0, 2, 3, 0]] },
    { inputs: [[2, 3], { data: [2], dtype: 'int32' }], config: { inputShape: [4] }, outputs: [[0, 0, 2, 3]] },
  ],
});

/** A copy with a window replaced. */
export const Paste = defineFunction({
  name: 'Paste',
  doc: 'A copy of x with the patch in place of a window. With x as the output, only the window is written. With the corner in an integer tensor, a replay can move it.',
  inputs: ['x', 'patch', 'corner?'],
  outputs: ['y'],
  config: z.object({ corner }),
  infer([x, patch, moving], config) {
    checkAssignable('patch', patch, x);
    checkWindow(x, moving, config.corner, patch.shape);
    return [{ shape: x.shape, dtype: x.dtype }];
  },
  gradient: 'auto',
  examples: [
    { inputs: [[1, 2, 3, 4], [9]], config: { corner: [2] }, outputs: [[1, 2, 9, 4]] },
    { inputs: [[1, 2, 3, 4], [9], { data: [1], dtype: 'int32' }], outputs: [[1, 9, 3, 4]] },
  ],
});

const isFixed = (_: unknown, config: { corner?: Shape | undefined }) =>
  config.corner !== undefined || 'it needs the corner in the config';

const crop = kernel(Crop, 'any', {
  accepts: isFixed,
  handles: HANDLES_ALL,
  plan: (inputs, _, { config }) => windowOf(inputs.at(0), config.corner!, config.shape),
  calc: (inputs, outputs, { plan, calc }) => calc(Copy, [inputs.at(0).tensor.slice(...plan)], outputs),
});

const cropGrad = kernel(CropGrad, 'any', {
  accepts: isFixed,
  handles: HANDLES_ALL,
  forwards: true,
  plan: (inputs, _, { config }) => ({
    pads: config.corner!.map((first, axis) => [first, config.inputShape[axis]! - first - inputs.at(0).shape[axis]!]),
  }),
  calc: (inputs, outputs, { plan, calc }) => calc(Pad, inputs.size > 1 ? inputs.all : inputs, outputs, plan),
});

const paste = kernel(Paste, 'any', {
  accepts: isFixed,
  handles: IN_PLACE,
  plan: (inputs, _, { config }) => windowOf(inputs.at(0), config.corner!, inputs.at(1).shape),
  calc(inputs, outputs, { plan, calc }) {
    const [x, patch, y] = [inputs.at(0).tensor, inputs.at(1), outputs.at(0).tensor];
    if (patch.size < y.size && !x.sharesStorage(y)) copyInto(calc, x, y);
    copyInto(calc, patch, y.slice(...plan));
  },
});

/** Paste at a corner in a tensor, by writing all of the output. */
export function pasteAnew(inputs: BufferArgs, outputs: BufferArgs, { calc }: Pick<KernelContext, 'calc'>): void {
  const [{ shape, dtype }, patch] = [inputs.at(0), inputs.at(1)];
  const { code, constants } = cornerCode(shape, patch.shape);
  const inside = ['true', ...shape.map((_, axis) => `at[${axis}] >= 0 && at[${axis}] < patch.shape[${axis}]`)];
  const read = (name: string, index: string, input: number) =>
    inputs.at(input).isScalar ? name : `${name}.at(${index})`;
  const body = `const at = ${movedIndex(shape, '-')};
    return ${inside.join(' && ')} ? ${dtype}(${read('patch', 'at', 1)}) : ${read('x', 'i', 0)};`;
  calc(Generate, inputs, outputs, { shape, dtype, constants, code: `(x, patch, corner, i) => { ${code}\n${body} }` });
}

const moving = {
  name: 'moving',
  handles: HANDLES_ALL,
  accepts: (_: unknown, config: { corner?: Shape | undefined }) => !config.corner || 'it is for a corner in a tensor',
};

const movingCrops = [Crop, CropGrad].map((fn) =>
  kernel(fn, 'any', {
    ...moving,
    plan(inputs, outputs) {
      const [from, { shape }] = [inputs.at(0).shape, outputs.at(0)];
      const { code, constants } = fn === Crop ? cornerCode(from, shape) : cornerCode(shape, from);
      const index = movedIndex(shape, fn === Crop ? '+' : '-');
      return { shape, constants, code: `(x, corner, i) => { ${code}\nreturn x.at(${index}); }` };
    },
    calc: (inputs, outputs, { plan, calc }) => calc(Generate, [inputs.at(0).tensor, inputs.at(1)], outputs, plan),
  }),
);

export const cropping = {
  functions: { Crop, CropGrad, Paste },
  kernels: [crop, cropGrad, paste, ...movingCrops, kernel(Paste, 'any', { ...moving, calc: pasteAnew })],
} satisfies FunctionGroup;
