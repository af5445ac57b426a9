// What fusion works on: the launches and host writes of a recorded function, in order.
import type { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { Resolution, UserCall } from '../dispatch/resolution.js';
import type { Storage } from '../memory/storage.js';
import { Tensor } from '../tensor/tensor.js';
import type { Formula } from './formula.js';

/** A call of one kernel. */
export interface Launch {
  readonly call: Resolution;
  readonly inputs: BufferArgs;
  readonly outputs: BufferArgs;
}

/** One launch, one write of host data, or several launches that are to become one. */
export interface Step {
  /** An output that is added to is read too. */
  readonly reads: readonly Tensor[];
  readonly writes: readonly Tensor[];
  /** The user's calls that it serves. */
  readonly calls: readonly UserCall[];
  readonly launch?: Launch;
  readonly bytes?: Uint8Array;
  /** What it computes, if it can be fused. */
  readonly formula?: Formula | undefined;
  /** The steps that were merged into it. */
  readonly members?: readonly Step[];
}

const tensorsOf = (args: readonly BufferArg[]) =>
  args.flatMap(({ value, sparse }) => sparse?.parts ?? (value instanceof Tensor ? value : []));

/** A launch as a step. */
export function stepOf(launch: Launch, calls: readonly UserCall[]): Step {
  const { all: outputs } = launch.outputs;
  const reads = tensorsOf([...launch.inputs.all, ...outputs.filter(({ mode }) => mode === 'add')]);
  return { reads, writes: tensorsOf(outputs), calls, launch };
}

/** Whether any of some tensors lies in a storage. */
export const touches = (tensors: readonly Tensor[], storage: Storage): boolean =>
  tensors.some((tensor) => tensor.storage === storage);

/** Whether two steps may run in either order. */
export function commute(a: Step, b: Step): boolean {
  const disturbs = ({ writes }: Step, other: Step) =>
    writes.some(({ storage }) => touches(other.reads, storage) || touches(other.writes, storage));
  return !disturbs(a, b) && !disturbs(b, a);
}

/** For each storage, the steps that read it, or that write it. */
export function stepsBy(side: 'reads' | 'writes', steps: readonly Step[]): Map<Storage, Set<Step>> {
  const found = new Map<Storage, Set<Step>>();
  for (const step of steps)
    for (const { storage } of step[side]) found.set(storage, (found.get(storage) ?? new Set<Step>()).add(step));
  return found;
}
