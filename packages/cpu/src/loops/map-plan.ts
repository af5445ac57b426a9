import {
  distance,
  operandsWith,
  sizeOf,
  statementsOf,
  withAxes,
  withInnermost,
  withRank,
  type MapLoop,
} from '@opyard/core';
import { isPacked } from './cursor.js';
import { isWide } from './lanes.js';
import { CACHE_LINE, SHORT_AXIS, TASK_WORK, costOfPoint, isNearer, lanesAxis, roundUp, tileOf } from './plan.js';
import { operandsToTranspose, transposedSide, type Plan } from './plan.js';

/** The axis along which some operands lie rather than along the last: the nearest in memory, and a long one if possible. */
function downAxis(loop: MapLoop): number | undefined {
  const farness = (axis: number) => distance(loop, 'input', axis) * (loop.shape[axis]! < SHORT_AXIS ? CACHE_LINE : 1);
  return [...loop.shape.keys()]
    .filter((axis) => loop.operands.some((operand) => isNearer(operand, axis, -1)))
    .sort((a, b) => farness(a) - farness(b))[0];
}

/** A tile over the last two axes, for operands that lie along the first of them. */
function transposingTile(loop: MapLoop): Pick<Plan, 'tile' | 'viaScratch'> {
  const [height, width] = loop.shape.slice(-2) as [number, number];
  const viaScratch = height < SHORT_AXIS ? [] : operandsToTranspose(loop, -2);
  if (viaScratch.length === 0) return { viaScratch, tile: tileOf(loop, Math.min(height, 64), 256) };
  const side = transposedSide(loop, viaScratch);
  /** A tile that is cut short along one axis makes up for it along the other. */
  const beside = (length: number) => side * Math.max(1, Math.min(4, Math.floor(side / roundUp(length, 16))));
  return {
    viaScratch,
    tile: tileOf(loop, Math.min(height, beside(width)), Math.min(roundUp(width, 16), beside(height))),
  };
}

/** Whether a point's operations are enough to form long chains, in which each waits for the one before. */
export const isLong = (loop: MapLoop) => costOfPoint(loop) > 16;

/** Unrolling is limited by the size of the code, which a routine's loops do not add to. */
function unrollOf(loop: MapLoop): number {
  const { lookups, routine } = loop;
  const statements = statementsOf(routine.body);
  const { length } = statements;
  if (lookups.length > 0) return length <= 250 ? 4 : length <= 600 ? 2 : 1;
  // A branch runs if any lane takes it, and wide types leave too few registers for four vectors.
  const straight = length <= 64 && statements.every((each) => each.op === 'compute' && !isWide(each.to.type));
  return !isLong(loop) || straight ? 4 : length <= 400 ? 2 : 1;
}

/** Chooses how to walk a Map or a Generate. */
export function planMap(given: MapLoop): Plan<MapLoop> {
  let loop = withRank(given, 2);
  const axes = [...loop.shape.keys()];
  const last = axes.length - 1;
  const cost = costOfPoint(loop);
  const points = Math.ceil(TASK_WORK / cost);
  const unroll = unrollOf(loop);
  const rows = { strategy: 'rows', work: sizeOf(loop.shape) * cost, unroll, viaScratch: [] } as const;

  const columns = lanesAxis(loop, axes);
  if (columns !== last) {
    const packs = operandsWith('output', loop.operands).every((output) => isPacked(output, loop));
    if (packs && loop.shape[last - 1]! >= SHORT_AXIS && cost <= 32 && loop.lookups.length === 0) {
      const tile = tileOf(loop, roundUp(points / loop.shape[last]!, 16), loop.shape[last]!);
      return { ...rows, loop, strategy: 'packed', unroll: 1, tile };
    }
    loop = withInnermost(loop, columns);
    return { ...rows, loop, tile: tileOf(loop, loop.shape[last - 1]!, roundUp(Math.min(512, points), 16)) };
  }
  const down = downAxis(loop);
  if (down !== undefined) {
    loop = withAxes(loop, [...axes.filter((axis) => axis !== down && axis !== last), down, last]);
    return { ...rows, loop, ...transposingTile(loop) };
  }
  const width = Math.min(loop.shape[last]!, roundUp(points, 16));
  return { ...rows, loop, tile: tileOf(loop, Math.ceil(points / width), width) };
}
