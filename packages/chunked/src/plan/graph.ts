// What a job is planned in: arrays that are stored, and steps that derive a box of one array from boxes of others.
import type { DType, Runtime, Scalar, Shape } from '@opyard/core';
import type { ZarrDraft } from '@opyard/io';
import type { Box } from '../boxes.js';
import type { Read, Ref, Write } from '../tasks/task.js';
import type { Arg, Program } from './program.js';

/** The shape, the dtype, and the pieces that an array is best taken in. */
export interface Grained {
  readonly shape: Shape;
  readonly dtype: DType;
  readonly chunks: Shape;
}

/** An array in Zarr: an input, or what a stage writes. */
export interface Stored extends Grained {
  readonly kind: 'stored';
  /** For an input: how it is opened, and the memory that reading it then takes. */
  readonly source?: Pick<Read, 'location' | 'level' | 'stamp' | 'concurrency'> & { readonly overhead: number };
  readonly maker?: Stage;
}

/** For each axis of an array, the axis of a step that it is cut along, or null if it is taken whole. */
export type AxisMap = readonly (number | null)[];

/** An output of a step. It is computed in each task that needs it. */
export interface Derived extends Grained {
  readonly kind: 'derived';
  readonly step: Step;
  readonly output: number;
  readonly axes: AxisMap;
}

/** An array of a plan. */
export type Planned = Stored | Derived;

/** An input of a call. */
export type Operand = Planned | Scalar | null;

/** Whether an input is an array. */
export const isPlanned = (operand: Operand): operand is Planned => typeof operand === 'object' && operand !== null;

/** Work that can be done on any box of a shape. Its boxes may reach past the edges: they are clipped afterwards. */
export interface Step {
  /** The Function that the user called. */
  readonly title: string;
  readonly shape: Shape;
  readonly inputs: readonly Operand[];
  /** The box to compute so that `box` is right, if it is larger. With `worst`, as large as it is anywhere. */
  reach?(box: Box, worst: boolean): Box;
  /** The box of an input that computing `box` takes, if any. */
  needs(box: Box, input: number, worst: boolean): Box | undefined;
  /** Adds its calls to a task, and gives their outputs. */
  emit(program: Program, args: readonly Arg[], box: Box): Ref[];
  /** The bytes of its outputs, for a box of this shape. */
  results(shape: Shape): number;
  /** How many more float arrays of its largest argument's size it makes. */
  readonly temporaries: number;
}

/** Where a stage's array has been made. */
export type DraftOf = (array: Stored) => ZarrDraft;

/** How a step is cut. */
export interface Blocking {
  /** What one task does. */
  readonly block: Shape;
  /** The piece that a block is a multiple of, and that is written as one chunk. */
  readonly unit: Shape;
  /** How many copies of a chunk it takes to write it. */
  readonly copies: number;
}

/** A task for each block of a step. */
export interface Pass extends Blocking {
  readonly kind: 'pass';
  readonly step: Step;
  readonly outputs: readonly Stored[];
  /** How a block's results go into one of the outputs. */
  write(output: number, results: readonly Ref[], box: Box, draft: Pick<Write, 'location' | 'job'>): Write;
}

/** Work that the job does itself, on arrays far smaller than its inputs. */
export interface Summary {
  readonly kind: 'summary';
  readonly title: string;
  readonly inputs: readonly Stored[];
  readonly outputs: readonly Stored[];
  /** The memory that it is known to need. */
  readonly bytes: number;
  run(rt: Runtime, draftOf: DraftOf, signal: AbortSignal | undefined): Promise<void>;
}

/** A part of a job. It starts when the one before has ended. */
export type Stage = Pass | Summary;

/** The box of an array that goes with a box of a step. */
export const boxThrough = (axes: AxisMap, array: Pick<Grained, 'shape'>, { corner, shape }: Box): Box => ({
  corner: axes.map((axis) => (axis === null ? 0 : corner[axis]!)),
  shape: axes.map((axis, own) => (axis === null ? array.shape[own]! : shape[axis]!)),
});
