// How the CPU walks a loop nest: which axis the lanes lie along, and the tiles that make one task each.
import { POSITION, bytesOf, costOf, type Loop, type Nest, type Operand } from '@opyard/core';
import type { Axis } from './cursor.js';

/** A loop, with its axes in the order of the walk, and how it is cut up. */
export interface Plan<Kind extends Loop = Loop> {
  readonly loop: Kind;
  /** The length of a tile along each axis. */
  readonly tile: readonly number[];
  /**
   * - `rows`: a map with its lanes along the last axis.
   * - `packed`: a map over short rows, with its lanes running on from one row into the next.
   * - `along`: a fold with its lanes along the folded axis.
   * - `across`: a fold with its lanes along the last axis, each lane folding for itself.
   * - `scattered`: the same for a commutative reduction, with the rows of each sweep far apart.
   */
  readonly strategy: 'rows' | 'packed' | 'along' | 'across' | 'scattered';
  /** The operands that are transposed into the scratch. */
  readonly viaScratch: readonly number[];
  /** For a fold across: how many steps are folded, or transposed, for the whole tile before the next ones. */
  readonly sweep?: number;
  /** For a reduction along: how many rows of a tile are read at the same time, if several. */
  readonly rowsAtOnce?: number;
  /** For a scan: whether it starts afresh every {@link SCAN_BLOCK} elements, and combines that with all before. */
  readonly blocked?: boolean;
  /** How many vectors the innermost loop does in a turn. */
  readonly unroll: number;
  /** Roughly the count of simple operations, which decides whether threads are worth it. */
  readonly work: number;
}

/** Lanes are wasted on an axis shorter than this. */
export const SHORT_AXIS = 8;
/** Adding small floats to a large total rounds each of them. A scan does so once for a block of this many. */
export const SCAN_BLOCK = 256;
/** A task is about this many simple operations. */
export const TASK_WORK = 2 ** 16;
export const CACHE_LINE = 64;
/** The start of a thread's scratch that is for the accumulators of a fold. */
export const ACCUMULATOR_SCRATCH = 2 ** 18;
/** The transposed copies of a tile stay in the second-level cache. */
const TRANSPOSED_BYTES = 2 ** 18;
const MAX_TRANSPOSED = 8;

/** The least multiple that is not less than a value. */
export const roundUp = (value: number, multiple: number) => Math.ceil(value / multiple) * multiple;

/** A tile with these lengths along the last axes, and 1 along the others. */
export const tileOf = ({ shape }: Nest, ...last: number[]) => [...shape.slice(last.length).map(() => 1), ...last];

/** How many tasks there are along each axis. */
export const gridOf = ({ loop, tile }: Plan): number[] =>
  loop.shape.map((length, axis) => Math.ceil(length / tile[axis]!));

/** The bytes from one of an operand's cells to the next along an axis. A position has none. */
export function bytesAlong({ slot, cell, strides, step }: Operand, axis: Axis): number {
  return slot === POSITION ? 0 : Math.abs(axis === 'step' ? step : strides.at(axis)!) * bytesOf(cell);
}

/** Roughly the count of simple operations at each point of a loop. */
export function costOfPoint(loop: Loop): number {
  const routines =
    loop.kind === 'map' ? [loop.routine] : [loop.load, loop.combine, ...(loop.kind === 'scan' ? [loop.store] : [])];
  return routines.reduce((cost, routine) => cost + costOf(routine), loop.operands.length);
}

/** The last of some axes, or the longest if that is too short for the lanes. */
export function lanesAxis({ shape }: Nest, axes: readonly number[]): number {
  const last = axes.at(-1)!;
  return shape[last]! >= SHORT_AXIS ? last : axes.reduce((best, axis) => (shape[axis]! >= shape[best]! ? axis : best));
}

/** Whether an operand moves along both axes, and less along the first. */
export const isNearer = (operand: Operand, first: Axis, second: Axis) =>
  bytesAlong(operand, first) > 0 && bytesAlong(operand, first) < bytesAlong(operand, second);

/** The operands to transpose: they lie along `down`, and each cell along the last axis has a cache line of its own. */
export function operandsToTranspose({ operands }: Nest, down: Axis): number[] {
  const needsIt = (each: Operand) => isNearer(each, down, -1) && bytesAlong(each, -1) >= CACHE_LINE;
  return [...operands.keys()].filter((i) => needsIt(operands[i]!)).slice(0, MAX_TRANSPOSED);
}

/** The side of a square tile whose transposed copies fit. Runs of 512 bytes are long enough. */
export function transposedSide({ operands }: Nest, viaScratch: readonly number[]): number {
  const widths = viaScratch.map((i) => bytesOf(operands[i]!.cell));
  const fitting = 2 ** Math.floor(Math.log2(TRANSPOSED_BYTES / widths.reduce((sum, bytes) => sum + bytes)) / 2);
  return Math.min(fitting, Math.max(128, 512 / Math.min(...widths)));
}
