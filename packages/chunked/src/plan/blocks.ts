// Chooses the block that each task of a stage does.
import { sizeOf, type Shape } from '@opyard/core';
import { gridOf } from '../boxes.js';
import { TASKS_AT_ONCE } from '../tasks/runner.js';
import type { Blocking, Step } from './graph.js';
import { footprintOf } from './uses.js';

/** A task that goes through this many bytes takes far longer than it does to start. */
const WORTH_A_TASK = 2 ** 23;
/** Beyond that, a block is doubled only if it spares this much of the work, as it does with a wide halo. */
const WORTH_DOUBLING = 0.94;
/** A unit is halved at most this often: each halving reads the same chunks twice as often. */
const MOST_HALVINGS = 6;
/** A grain that fits is cut only if that spares this much of the work. */
const WORTH_CUTTING = 0.5;
const MOST_UNITS = 1024;
/** Blocks grow into this much of the memory, and leave the rest to the chunks that tasks share. */
const SHARE_OF_TASKS = 2 / 3;

/** What a stage asks of its blocks. */
export interface Wishes {
  /** The natural piece. A block is a whole number of these, unless one is too large for the memory. */
  readonly grain: Shape;
  /** The grain may not be cut. */
  readonly fixed?: boolean;
  /** The part of the memory to aim for, where later stages are fused to blocks of this size. */
  readonly share?: number;
  /** It folds single slices, such as partial results. Small blocks would then make more stages, not only more tasks. */
  readonly gathers?: boolean;
  /** Whether a block may have this shape. */
  readonly allows?: (block: Shape) => boolean;
}

/** The bounds of a job. */
export interface Bounds extends Pick<Blocking, 'copies'> {
  readonly memory: number;
  /** Blocks do not grow so far that a stage has fewer tasks than this. */
  readonly tasks: number;
  /** The tasks run in one process, where those that touch a chunk share its reading. That takes memory. */
  readonly shared: boolean;
}

/** The memory that some tasks at once take. */
export function memoryOf(step: Step, blocking: Blocking, tasks = 1): number {
  const { held, working } = footprintOf(step, blocking);
  return tasks * held + working;
}

/** Whether some tasks at once take at most a share of the memory that reading leaves. */
function fits(step: Step, blocking: Blocking, tasks: number, { memory }: Bounds, share: number): boolean {
  const { held, working, overhead } = footprintOf(step, blocking);
  return tasks * held + working - overhead <= share * (memory - overhead);
}

function best(candidates: readonly Shape[], measure: (block: Shape) => number): Shape | undefined {
  // Of equals the first axis wins: chunks along it lie in a block as they do in their files, and need no copying.
  return candidates.toSorted((a, b) => measure(a) - measure(b))[0];
}

/** The grain, and then ever smaller parts of it. */
function unitsOf(step: Step, { grain, fixed, allows = () => true }: Wishes, { copies }: Bounds): Shape[] {
  const alone = (block: Shape) => memoryOf(step, { block, unit: block, copies });
  const units: Shape[] = [grain.map((length, axis) => Math.max(1, Math.min(length, step.shape[axis]!)))];
  for (let unit = units[0]!; !fixed && units.length <= MOST_HALVINGS; units.push(unit)) {
    const halves = unit.flatMap((length, axis) => (length > 1 ? [unit.with(axis, Math.ceil(length / 2))] : []));
    const smaller = best(halves.filter(allows), alone);
    if (!smaller || alone(smaller) >= alone(unit)) break;
    unit = smaller;
  }
  return units;
}

/** A unit, doubled along one axis or another for as long as that pays. */
function grown(step: Step, unit: Shape, wishes: Wishes, bounds: Bounds): Blocking {
  const { share = 1, allows = () => true } = wishes;
  const { copies, shared } = bounds;
  const room = Math.min(share, shared ? SHARE_OF_TASKS : 1);
  const tasksOf = (block: Shape) => sizeOf(gridOf(step.shape, block));
  function costOf(block: Shape): number {
    const { cost, surplus } = footprintOf(step, { block, unit, copies });
    return cost + (shared ? 0 : surplus);
  }
  const rateOf = (block: Shape) => costOf(block) / sizeOf(block);
  const isPossible = (block: Shape) =>
    allows(block) &&
    (wishes.gathers || tasksOf(block) >= bounds.tasks) &&
    sizeOf(gridOf(block, unit)) <= MOST_UNITS &&
    fits(step, { block, unit, copies }, Math.min(TASKS_AT_ONCE, tasksOf(block)), bounds, room);
  for (let block = unit; ;) {
    const doubles = step.shape.flatMap((length, axis) =>
      block[axis]! < length ? [block.with(axis, Math.min(length, 2 * block[axis]!))] : [],
    );
    const larger = best(doubles.filter(isPossible), rateOf);
    if (!larger || (costOf(block) >= WORTH_A_TASK && rateOf(larger) > WORTH_DOUBLING * rateOf(block)))
      return { block, unit, copies };
    block = larger;
  }
}

/** The best block within the bounds, or if there is none the smallest. */
export function blockingOf(step: Step, wishes: Wishes, bounds: Bounds): Blocking {
  const { copies } = bounds;
  const units = unitsOf(step, wishes, bounds);
  const fitting = units.filter((unit) => fits(step, { block: unit, unit, copies }, 1, bounds, wishes.share ?? 1));
  const usual = grown(step, fitting[0] ?? units.at(-1)!, wishes, bounds);
  function rateOf(blocking: Blocking): number {
    const { cost, surplus } = footprintOf(step, blocking);
    return (cost + surplus) / sizeOf(blocking.block);
  }
  // A plane with a halo of many planes is nearly all halo. Several parts of planes do far better in the same memory.
  const others = fitting.slice(1).map((unit) => grown(step, unit, wishes, bounds));
  const [other] = others.sort((a, b) => rateOf(a) - rateOf(b));
  return other && rateOf(other) < WORTH_CUTTING * rateOf(usual) ? other : usual;
}
