import { OpyardError, defineFunction, fitScalar, formatSpec, kernel, z } from '@opyard/core';
import type { AxisSlice, Shape, TensorSpec } from '@opyard/core';
import { Full } from '../creation/full.js';
import { Copy } from '../elementwise/copy.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { HANDLES_FOR_PARTS, copyInto, partOf } from './parts.js';

type Pads = readonly (readonly [number, number])[];

const pads = z
  .array(z.tuple([z.int().nonnegative(), z.int().nonnegative()]).readonly())
  .readonly()
  .describe('For each axis, how many elements come [before, after].');

/** Refuses a config value that does not have an entry for each axis of `x`. */
export function checkPerAxis(key: string, values: readonly unknown[], x: TensorSpec): void {
  if (values.length === x.shape.length) return;
  throw new OpyardError(
    'BAD_CONFIG',
    `'${key}' needs an entry for each axis of ${formatSpec(x)}, not ${values.length}.`,
  );
}

/** The part of a padded shape that is not padding. */
const interiorOf = (shape: Shape, widths: Pads): AxisSlice[] =>
  widths.map(([before, after], axis) => [before, shape[axis]! - after]);

/** A copy with a border of one value. */
export const Pad = defineFunction({
  name: 'Pad',
  doc: 'A copy of x with a border of one value.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ pads, value: z.scalar().default(0).describe('The value of the border.') }),
  infer([x], config) {
    checkPerAxis('pads', config.pads, x);
    fitScalar(config.value, x.dtype);
    return [{ shape: config.pads.map(([before, after], axis) => before + x.shape[axis]! + after), dtype: x.dtype }];
  },
  examples: [{ inputs: [[1, 2]], config: { pads: [[1, 2]], value: 9 }, outputs: [[9, 1, 2, 9, 9]] }],
  gradient: 'PadGrad',
});

/** The gradient of {@link Pad}. */
export const PadGrad = defineFunction({
  name: 'PadGrad',
  doc: 'The gradient of Pad: dy without its border.',
  inputs: ['dy'],
  outputs: ['dx'],
  config: z.object({ pads }),
  infer([dy], config) {
    checkPerAxis('pads', config.pads, dy);
    const shape = config.pads.map(([before, after], axis) => dy.shape[axis]! - before - after);
    const axis = shape.findIndex((length) => length < 0);
    if (axis >= 0)
      throw new OpyardError('SHAPE_MISMATCH', `Axis ${axis} of ${formatSpec(dy)} is shorter than its pads.`);
    return [{ shape, dtype: dy.dtype }];
  },
  examples: [{ inputs: [[1, 2, 3, 4, 5]], config: { pads: [[1, 2]] }, outputs: [[2, 3]] }],
});

const pad = kernel(Pad, 'any', {
  handles: HANDLES_FOR_PARTS,
  plan(_, outputs, { config }) {
    const { shape } = outputs.at(0);
    const interior = interiorOf(shape, config.pads);
    // The border of an axis lies within the interior of the axes before it, so no element is written twice.
    const borders = config.pads.flatMap(([before, after], axis): AxisSlice[][] => [
      ...(before ? [[...interior.slice(0, axis), [0, before] as const]] : []),
      ...(after ? [[...interior.slice(0, axis), [-after] as const]] : []),
    ]);
    return { interior, borders };
  },
  calc(inputs, outputs, { plan, config: { value }, calc }) {
    const y = outputs.at(0);
    copyInto(calc, inputs.at(0), partOf(y, plan.interior));
    for (const slices of plan.borders) {
      const border = partOf(y, slices);
      calc(Full, [], [border], { shape: border.shape, dtype: y.dtype, value });
    }
  },
});

const padGrad = kernel(PadGrad, 'any', {
  handles: HANDLES_ALL,
  plan: (inputs, _, { config }) => interiorOf(inputs.at(0).shape, config.pads),
  calc: (inputs, outputs, { plan, calc }) => calc(Copy, [inputs.at(0).tensor.slice(...plan)], outputs),
});

export const padding = { functions: { Pad, PadGrad }, kernels: [pad, padGrad] } satisfies FunctionGroup;
