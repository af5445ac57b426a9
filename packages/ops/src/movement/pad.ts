import { OpyardError, defineFunction, fitScalar, formatSpec, kernel, z } from '@opyard/core';
import type { AxisSlice, Shape, TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { Full } from '../creation/full.js';
import { Copy } from '../elementwise/copy.js';
import { HANDLES_ALL, HANDLES_ALL_BUT_OVERLAP, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';
import { SOURCES, foldingCode, mode } from './pad-modes.js';
import { copyInto, partOf } from './parts.js';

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

/** Refuses a border that would repeat the elements of an axis that has none. */
function checkRepeatable(shape: Shape, config: { pads: Pads; mode: string }): void {
  const axis = config.pads.findIndex(([before, after], i) => shape[i] === 0 && before + after > 0);
  if (axis >= 0 && config.mode !== 'constant')
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `Axis ${axis} of [${shape.join(',')}] is empty, so only a constant can pad it.`,
    );
}

/** A copy with a border. */
export const Pad = defineFunction({
  name: 'Pad',
  doc: 'A copy of x with a border: of one value, or of its own elements.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ pads, value: z.scalar().default(0).describe('The value of a constant border.'), mode }),
  infer([x], config) {
    checkPerAxis('pads', config.pads, x);
    checkRepeatable(x.shape, config);
    fitScalar(config.value, x.dtype);
    return [{ shape: config.pads.map(([before, after], axis) => before + x.shape[axis]! + after), dtype: x.dtype }];
  },
  examples: [
    { inputs: [[1, 2]], config: { pads: [[1, 2]], value: 9 }, outputs: [[9, 1, 2, 9, 9]] },
    { inputs: [[1, 2, 3]], config: { pads: [[1, 3]], mode: 'reflect' }, outputs: [[2, 1, 2, 3, 2, 1, 2]] },
  ],
  gradient: 'PadGrad',
});

/** The gradient of {@link Pad}. */
export const PadGrad = defineFunction({
  name: 'PadGrad',
  doc: 'The gradient of Pad: dy without its border, which is added to the elements that it repeated.',
  inputs: ['dy'],
  outputs: ['dx'],
  config: z.object({ pads, mode }),
  infer([dy], config) {
    checkPerAxis('pads', config.pads, dy);
    const shape = config.pads.map(([before, after], axis) => dy.shape[axis]! - before - after);
    const axis = shape.findIndex((length) => length < 0);
    if (axis >= 0)
      throw new OpyardError('SHAPE_MISMATCH', `Axis ${axis} of ${formatSpec(dy)} is shorter than its pads.`);
    checkRepeatable(shape, config);
    return [{ shape, dtype: dy.dtype }];
  },
  examples: [{ inputs: [[1, 2, 3, 4, 5]], config: { pads: [[1, 2]] }, outputs: [[2, 3]] }],
});

/** The code and constants that fill the part `slices` of a padded shape with elements of x. */
function repeating(how: keyof typeof SOURCES, slices: readonly AxisSlice[], shape: Shape, widths: Pads) {
  const shifts = widths.map(([before], axis) => {
    const [start = 0] = (slices[axis] ?? []) as readonly number[];
    return (start < 0 ? start + shape[axis]! : start) - before;
  });
  const index = shifts.map((_, axis) => `source(i[${axis}] + shift${axis}, x.shape[${axis}])`);
  return {
    constants: Object.fromEntries(shifts.map((shift, axis) => [`shift${axis}`, shift])),
    code: `(x, i) => { const source = ${SOURCES[how]}; return x.at(${index.join(', ')}); }`,
  };
}

const pad = kernel(Pad, 'any', {
  handles: HANDLES_ALL_BUT_OVERLAP,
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
  calc(inputs, outputs, { plan, config, calc }) {
    const [x, y] = [inputs.at(0), outputs.at(0)];
    copyInto(calc, x, partOf(y, plan.interior));
    for (const slices of plan.borders) {
      const border = partOf(y, slices);
      const { shape, dtype } = border;
      if (config.mode === 'constant') calc(Full, [], [border], { shape, dtype, value: config.value });
      else calc(Generate, [x], [border], { shape, ...repeating(config.mode, slices, y.shape, config.pads) });
    }
  },
});

const padGrad = kernel(PadGrad, 'any', {
  handles: HANDLES_ALL,
  plan: (inputs, _, { config }) => interiorOf(inputs.at(0).shape, config.pads),
  calc(inputs, outputs, { plan, config, call, calc }) {
    let dy = inputs.at(0).tensor;
    if (config.mode === 'constant') return calc(Copy, [dy.slice(...plan)], outputs);
    for (const [axis, [before, after]] of config.pads.entries()) {
      if (before + after === 0) continue;
      const [n, code] = [outputs.at(0).shape[axis]!, foldingCode(config.mode, axis, workingDType(dy.dtype))];
      [dy] = call(Generate, [dy], { shape: dy.shape.with(axis, n), constants: { before, n }, code });
    }
    copyInto(calc, dy, outputs.at(0));
  },
});

export const padding = { functions: { Pad, PadGrad }, kernels: [pad, padGrad] } satisfies FunctionGroup;
