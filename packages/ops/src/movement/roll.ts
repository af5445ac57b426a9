import { BufferArg, OpyardError, defineFunction, kernel, normalizeAxis, sizeOf, z } from '@opyard/core';
import type { AxisSlice, ConfigOutput, Shape } from '@opyard/core';
import { HANDLES_ALL_BUT_OVERLAP, type FunctionGroup } from '../function-group.js';
import { copyInto, partOf } from './parts.js';

const rolls = z.object({
  shift: z.axes().describe('How many places elements move toward the end: one number, or one for each axis given.'),
  axis: z.axes().optional().describe('The axes to roll; if left out, x is rolled as if it were flat.'),
});

/** The shape that is rolled, and how far each of its axes moves: from 0 to before its length. */
function shiftsOf(given: Shape, { shift, axis }: ConfigOutput<typeof rolls>) {
  const shape = axis === undefined ? [sizeOf(given)] : given;
  const [amounts, axes] = [[shift].flat(), [axis ?? 0].flat()];
  const count = amounts.length === 1 ? axes.length : amounts.length;
  if (axes.length !== count && axes.length !== 1) {
    throw new OpyardError('BAD_CONFIG', `There are ${amounts.length} shifts for ${axes.length} axes.`);
  }
  const shifts = shape.map(() => 0);
  for (let i = 0; i < count; i++) {
    const each = normalizeAxis(axes[i % axes.length]!, shape.length);
    const length = shape[each] || 1;
    shifts[each] = (shifts[each]! + (amounts[i % amounts.length]! % length) + length) % length;
  }
  return { shape, shifts };
}

/** A copy with the elements moved round. */
export const Roll = defineFunction({
  name: 'Roll',
  doc: 'A copy of x with its elements moved along axes. Those that pass the end come back at the start.',
  inputs: ['x'],
  outputs: ['y'],
  config: rolls,
  infer([{ shape, dtype }], config) {
    shiftsOf(shape, config);
    return [{ shape, dtype }];
  },
  gradient: 'auto',
  examples: [{ inputs: [[1, 2, 3, 4]], config: { shift: 1 }, outputs: [[4, 1, 2, 3]] }],
});

const roll = kernel(Roll, 'any', {
  handles: HANDLES_ALL_BUT_OVERLAP,
  // Each axis that moves cuts every block in two, which change places.
  plan(inputs, _, { config }) {
    const { shape, shifts } = shiftsOf(inputs.at(0).shape, config);
    let blocks: { from: AxisSlice[]; to: AxisSlice[] }[] = [{ from: [], to: [] }];
    for (const shift of shifts) {
      blocks = blocks.flatMap(({ from, to }): typeof blocks => {
        if (shift === 0) return [{ from: [...from, null], to: [...to, null] }];
        return [
          { from: [...from, [0, -shift]], to: [...to, [shift]] },
          { from: [...from, [-shift]], to: [...to, [0, shift]] },
        ];
      });
    }
    return { shape, blocks };
  },
  calc(inputs, outputs, { plan: { shape, blocks }, config, calc, empty }) {
    const x = inputs.at(0).tensor.reshape(shape);
    const y = outputs.at(0);
    const direct = config.axis !== undefined || y.layout.contiguous;
    const rolled = direct ? new BufferArg(y.tensor.reshape(shape), y.mode) : new BufferArg(empty(shape, y.dtype));
    for (const { from, to } of blocks) copyInto(calc, x.slice(...from), partOf(rolled, to));
    if (!direct) copyInto(calc, rolled.tensor.reshape(y.shape), y);
  },
});

export const rolling = { functions: { Roll }, kernels: [roll] } satisfies FunctionGroup;
