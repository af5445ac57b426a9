// The first half of every fold: a pass in which each block gives one partial result along the folded axes.
import { sizeOf, type Shape } from '@opyard/core';
import type { Step, Stored } from '../plan/graph.js';
import type { Planner } from '../plan/planner.js';
import { bytesWritten, grainOf, passOf, stepOf, type StepParts, type Written } from '../plan/steps.js';

/** A fold's result may be fused to further steps, which need room too. */
const SHARE = 1 / 2;
const LEAST_FOLDED = 8;

/** What {@link partialsOf} takes. */
export interface PartialParts extends Omit<StepParts, 'outputs'> {
  /** The folded axes, in rising order. */
  readonly axes: readonly number[];
  readonly written: readonly Written[];
  /** A block must be one run of the folded elements, so that their order is kept. */
  readonly ordered?: boolean;
  readonly share?: number;
  readonly grain?: Shape;
}

/** The block of a fold, whether it has all of the folded axes, and the way to the partial results. */
export function partialsOf(planner: Planner, parts: PartialParts) {
  const { shape, axes, written, ordered = false, share = SHARE } = parts;
  const cuts = planner.shared(parts.cuts, shape);
  const step: Step = { ...stepOf({ ...parts, cuts, outputs: [] }), results: bytesWritten(written) };
  const long = axes.filter((axis) => shape[axis]! > 1);
  const isRun = (block: Shape) =>
    long.every((axis, i) => block[axis] === 1 || long.slice(i + 1).every((inner) => block[inner] === shape[inner]));
  // The partial results are folded in the same way, so there must be far fewer of them.
  const last = long.at(-1);
  const least = last === undefined ? 1 : Math.min(LEAST_FOLDED, shape[last]!);
  const shrinks = (block: Shape) => sizeOf(long.map((axis) => block[axis]!)) >= least;

  let grain = parts.grain ?? grainOf(shape, cuts);
  if (ordered) for (const axis of long) if (!isRun(grain)) grain = grain.with(axis, 1);
  const gathers = long.length > 0 && long.every((axis) => grain[axis] === 1);
  if (!shrinks(grain)) grain = grain.with(last!, Math.ceil(least / grain[last!]!) * grain[last!]!);
  const blocking = planner.blocking(step, {
    grain,
    share,
    gathers,
    allows: (block) => shrinks(block) && (!ordered || isRun(block)),
  });
  return {
    ...blocking,
    isWhole: axes.every((axis) => blocking.block[axis]! >= shape[axis]!),
    arrays: (): readonly Stored[] => passOf(step, blocking, written).outputs,
  };
}
