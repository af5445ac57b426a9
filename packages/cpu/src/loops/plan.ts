// How the CPU walks a loop nest: which axis the lanes lie along, and the tiles that make one task each.
import { bytesOf, costOf, distance, operandsWith, sizeOf, withAxes, withInnermost, withRank } from '@opyard/core';
import type { FoldLoop, Loop, MapLoop, Nest } from '@opyard/core';
import { walkOf } from './cursor.js';

export interface Plan<Kind extends Loop = Loop> {
  readonly loop: Kind;
  /** The length of a tile along each axis. */
  readonly tile: readonly number[];
  /**
   * - `rows`: a map with its lanes along the last axis.
   * - `blocks`: the same four rows at a time, turning the blocks of operands that are dense down the rows.
   * - `along`: a fold with its lanes along the folded axis.
   * - `across`: a fold with its lanes along the last axis, each lane folding for itself.
   */
  readonly strategy: 'rows' | 'blocks' | 'along' | 'across';
  /** How many vectors the innermost loop does in a turn. */
  readonly unroll: number;
  /** Roughly the count of simple operations, which decides whether threads are worth it. */
  readonly work: number;
}

/** Lanes are wasted on an axis shorter than this. */
const SHORT_AXIS = 8;
/** A task is about this many simple operations. */
const TASK_WORK = 2 ** 16;
const BLOCK_TILE = [64, 64];
/** A tile's accumulators stay in the first-level cache. */
const ACCUMULATOR_BYTES = 2 ** 14;
/** Segments keep float sums accurate, and are long enough that their partial results are under 2% of the input. */
const SEGMENT = { along: 2 ** 14, across: 512 };
/** A scan with this many independent tasks is not worth the extra pass that segments take. */
const ENOUGH_TASKS = 16;

const roundUp = (value: number, multiple: number) => Math.ceil(value / multiple) * multiple;
const tileOf = ({ shape }: Nest, ...last: number[]) => [...shape.slice(last.length).map(() => 1), ...last];

function costOfPoint(loop: Loop): number {
  const routines =
    loop.kind === 'map' ? [loop.routine] : [loop.load, loop.combine, ...(loop.kind === 'scan' ? [loop.store] : [])];
  return routines.reduce((cost, routine) => cost + costOf(routine), loop.operands.length);
}

/** The longest of some axes, if the last is too short for the lanes. */
function lanesAxis({ shape }: Nest, axes: readonly number[]): number {
  const last = axes.at(-1)!;
  return shape[last]! >= SHORT_AXIS ? last : axes.reduce((best, axis) => (shape[axis]! >= shape[best]! ? axis : best));
}

export function planMap(given: MapLoop): Plan<MapLoop> {
  let loop = withRank(given, 2);
  const last = loop.shape.length - 1;
  const cost = costOfPoint(loop);
  const points = Math.ceil(TASK_WORK / cost);
  const common = { work: sizeOf(loop.shape) * cost, unroll: cost <= 16 ? 4 : cost <= 64 ? 2 : 1 };

  const columns = lanesAxis(loop, [...loop.shape.keys()]);
  if (columns !== last) {
    loop = withInnermost(loop, columns);
    const rows = loop.shape[last - 1]!;
    return { ...common, loop, strategy: 'rows', tile: tileOf(loop, rows, roundUp(Math.min(512, points), 16)) };
  }
  const turned = operandsWith('input', loop.operands).find(
    (each) => each.slot >= 0 && walkOf(each, last) === 'strided' && each.strides.includes(1),
  );
  if (turned) {
    const down = turned.strides.lastIndexOf(1);
    loop = withAxes(loop, [...[...loop.shape.keys()].filter((axis) => axis !== down && axis !== last), down, last]);
    return { ...common, loop, unroll: 1, strategy: cost <= 64 ? 'blocks' : 'rows', tile: tileOf(loop, ...BLOCK_TILE) };
  }
  const width = Math.min(loop.shape[last]!, roundUp(points, 16));
  return { ...common, loop, strategy: 'rows', tile: tileOf(loop, Math.ceil(points / width), width) };
}

export function planFold(given: FoldLoop): Plan<FoldLoop> {
  const padded = withRank(given, given.shape.length + 1);
  const cost = costOfPoint(given);
  const work = sizeOf(given.shape) * given.segment * cost;
  // All lanes must fold equally many elements, so they cannot lie along the axis that counts segments.
  const [start] = operandsWith('start', padded.operands);
  const columns = lanesAxis(
    padded,
    [...padded.shape.keys()].filter((axis) => start!.strides[axis] === 0),
  );
  const width = padded.shape[columns]!;
  const nearer = distance(padded, 'input') <= distance(padded, 'input', columns);
  if (width < SHORT_AXIS ? given.segment >= width : nearer && given.segment >= 2 * SHORT_AXIS) {
    const loop = withRank(given, 1);
    const unroll = cost <= 12 ? 8 : cost <= 48 ? 4 : 1;
    return { loop, work, unroll, strategy: 'along', tile: tileOf(loop, Math.ceil(TASK_WORK / cost / given.segment)) };
  }
  const loop = withInnermost(padded, columns);
  const bytes = given.accumulator.reduce((sum, cell) => sum + bytesOf(cell), 0);
  const tiles = Math.ceil((width * bytes) / ACCUMULATOR_BYTES);
  const unroll = cost <= 16 && bytes <= 8 ? 4 : 1;
  return { loop, work, unroll, strategy: 'across', tile: tileOf(loop, roundUp(width / tiles, 16)) };
}

/** How many tasks there are along each axis. */
export const gridOf = ({ loop, tile }: Plan): number[] =>
  loop.shape.map((length, axis) => Math.ceil(length / tile[axis]!));

export function segmentOf(loop: FoldLoop): number {
  const plan = planFold(loop);
  if (loop.kind === 'scan' && sizeOf(gridOf(plan)) >= ENOUGH_TASKS) return loop.length;
  const segments = Math.max(1, Math.floor(loop.length / SEGMENT[plan.strategy as keyof typeof SEGMENT]));
  return roundUp(loop.length / segments, 32);
}
