// The usual step, whose arguments are cut along its own axes, and the usual stage, which stores a step's outputs.
import { sizeOf, type AnyFunction, type DType, type Shape, type TensorSpec } from '@opyard/core';
import { defaultChunks } from '@opyard/io';
import { byteSizeOf, cellAt, gridOf, wholeOf, type Box } from '../boxes.js';
import { boxThrough, isPlanned } from './graph.js';
import type { AxisMap, Blocking, Derived, Operand, Pass, Step, Stored } from './graph.js';

/** An input, and how it is cut. */
export interface Cut {
  readonly input: Operand;
  readonly axes: AxisMap;
}

/** An output, and how it is cut. */
export interface Result extends TensorSpec {
  readonly axes: AxisMap;
}

/** The axes of an array that is never cut. */
export const uncut = ({ shape }: { readonly shape: Shape }): AxisMap => shape.map(() => null);

/** An input that every block gets whole. */
export const wholly = (input: Operand): Cut => ({ input, axes: isPlanned(input) ? uncut(input) : [] });

/** The axes of an array of the shape `own` that broadcasts to `shape`. */
export const broadcastAxes = (own: Shape, shape: Shape): AxisMap =>
  own.map((length, axis) => (length === shape.at(axis - own.length) ? axis + shape.length - own.length : null));

/** An input that broadcasts to `shape`. */
export const broadcasting = (input: Operand, shape: Shape): Cut => ({
  input,
  axes: isPlanned(input) ? broadcastAxes(input.shape, shape) : [],
});

/** No default piece has more elements than this. */
const LARGEST_GRAIN = 2 ** 24;

/** The natural piece of a step: along each axis, the chunk of the largest input that is cut along it. */
export function grainOf(shape: Shape, cuts: readonly Cut[]): Shape {
  const arrays = cuts.flatMap(({ input, axes }) => (isPlanned(input) ? { ...input, axes } : []));
  arrays.sort((a, b) => sizeOf(b.shape) - sizeOf(a.shape));
  const grain = shape.map((length, axis) => {
    const array = arrays.find(({ axes }) => axes.includes(axis));
    return Math.max(1, Math.min(length, array?.chunks[array.axes.indexOf(axis)] ?? length));
  });
  return sizeOf(grain) > LARGEST_GRAIN ? defaultChunks(grain, 'float32') : grain;
}

/** What {@link stepOf} takes. */
export interface StepParts extends Pick<Step, 'title' | 'shape' | 'emit' | 'reach' | 'temporaries'> {
  readonly cuts: readonly Cut[];
  readonly outputs: readonly Result[];
}

/** A step whose inputs and outputs are cut along its axes. */
export function stepOf({ cuts, outputs, ...parts }: StepParts): Step {
  return {
    ...parts,
    inputs: cuts.map(({ input }) => input),
    needs: (box, i) => boxThrough(cuts[i]!.axes, cuts[i]!.input as Stored, box),
    results: (shape) =>
      outputs.reduce((sum, y) => sum + byteSizeOf({ ...y, ...boxThrough(y.axes, y, wholeOf(shape)) }), 0),
  };
}

/** The outputs of a step, as arrays that later steps are fused to. */
export const derivedOf = (step: Step, outputs: readonly Result[], grain: Shape): Derived[] =>
  outputs.map(({ shape, dtype, axes }, output) => {
    const chunks = axes.map((axis, own) => (axis === null ? Math.max(1, shape[own]!) : grain[axis]!));
    return { kind: 'derived', step, output, axes, shape, dtype, chunks };
  });

/** The `emit` of a step that is one call. */
export const calling =
  (fn: AnyFunction, config: object, outputs: number): Step['emit'] =>
  (program, args) =>
    program.call(fn, args, config, outputs);

/** An array that a pass writes. It has the step's axes, and then those of `tail`. */
export interface Written {
  readonly dtype: DType;
  /** The axes along which each block gives one element. */
  readonly across?: readonly number[];
  readonly tail?: Shape;
}

/** The shape of what a block gives. */
export const writtenShape = (shape: Shape, { across = [], tail = [] }: Written): Shape => [
  ...shape.map((length, axis) => (across.includes(axis) ? 1 : length)),
  ...tail,
];

/** The `results` of a step that gives these. */
export const bytesWritten = (written: readonly Written[]) => (shape: Shape) =>
  written.reduce((sum, each) => sum + byteSizeOf({ shape: writtenShape(shape, each), dtype: each.dtype }), 0);

/** A pass that stores each output of a step. Plain arrays are in chunks of the unit, and the others of a block. */
export function passOf(step: Step, blocking: Blocking, written: readonly Written[]): Pass {
  const { block, unit } = blocking;
  const placed = ({ corner, shape }: Box, each: Written): Box => {
    const { across = [], tail = [] } = each;
    const start = cellAt(corner, block).map((cell, axis) => (across.includes(axis) ? cell : corner[axis]!));
    return { corner: [...start, ...tail.map(() => 0)], shape: writtenShape(shape, each) };
  };
  const outputs: Stored[] = [];
  const pass: Pass = {
    kind: 'pass',
    step,
    ...blocking,
    outputs,
    write: (i, results, box, draft) => ({ kind: 'box', ...draft, of: results[i]!, ...placed(box, written[i]!) }),
  };
  for (const { dtype, across, tail = [] } of written) {
    const own = gridOf(step.shape, block).map((count, axis) => (across?.includes(axis) ? count : step.shape[axis]!));
    const pieces = defaultChunks(tail, dtype).map((length) => Math.max(1, length));
    const chunks = writtenShape(across ? block : unit, { dtype, across: across ?? [], tail: pieces });
    outputs.push({ kind: 'stored', maker: pass, shape: [...own, ...tail], dtype, chunks });
  }
  return pass;
}
