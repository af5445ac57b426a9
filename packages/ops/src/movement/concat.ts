import { OpyardError, defineFunction, formatSpec, kernel, normalizeAxis, resultType, sameShape, z } from '@opyard/core';
import { HANDLES_ALL_BUT_OVERLAP, type FunctionGroup } from '../function-group.js';
import { copyInto, partOf } from './parts.js';

/** The inputs joined along an axis. */
export const Concat = defineFunction({
  name: 'Concat',
  doc: 'Any number of inputs joined along an axis, in the promotion of their dtypes.',
  inputs: ['...xs'],
  outputs: ['y'],
  config: z.object({ axis: z.int().default(0).describe('The axis to join along.') }),
  infer(xs, config) {
    const [first] = xs;
    const axis = normalizeAxis(config.axis, first.shape.length);
    const odd = xs.findIndex(({ shape }) => !sameShape(shape, first.shape.with(axis, shape[axis] ?? -1)));
    if (odd >= 0) {
      const found = `Input ${odd} is ${formatSpec(xs[odd]!)} and input 0 is ${formatSpec(first)}`;
      throw new OpyardError('SHAPE_MISMATCH', `${found}, but they may differ only along axis ${axis}.`);
    }
    const length = xs.reduce((sum, { shape }) => sum + shape[axis]!, 0);
    return [{ shape: first.shape.with(axis, length), dtype: resultType(...xs) }];
  },
  gradient: 'auto',
  examples: [{ inputs: [[1, 2], [3]], outputs: [[1, 2, 3]] }],
});

// A copy for each input, so that no limit on a dispatch's bindings limits their number.
const concat = kernel(Concat, 'any', {
  handles: HANDLES_ALL_BUT_OVERLAP,
  calc(inputs, outputs, { config, calc }) {
    const y = outputs.at(0);
    const axis = normalizeAxis(config.axis, y.shape.length);
    const wholeAxes = Array<null>(axis).fill(null);
    let start = 0;
    for (const x of inputs.all) {
      const end = start + x.shape[axis]!;
      copyInto(calc, x, partOf(y, [...wholeAxes, [start, end]]));
      start = end;
    }
  },
});

export const concatenation = { functions: { Concat }, kernels: [concat] } satisfies FunctionGroup;
