// The steps that a replay can do without.
import type { Storage } from '../memory/storage.js';
import { stepsBy, type Step } from './step.js';

const WHOLE = 'whole';

/** The steps that write something which is read, or can be seen, before it is overwritten. */
export function withoutDead(steps: readonly Step[], isPrivate: (storage: Storage) => boolean): Step[] {
  /** For a storage that later steps use: the layouts that they overwrite before they read it. */
  const overwritten = new Map<Storage, Set<string>>();
  const coverOf = (storage: Storage) => overwritten.get(storage) ?? new Set(isPrivate(storage) ? [WHOLE] : []);
  const isNeeded = ({ reads, writes }: Step) => {
    const dead = writes.every(({ storage, layout }) => [WHOLE, layout.key].some((key) => coverOf(storage).has(key)));
    if (dead && writes.length > 0) return false;
    for (const { storage, layout, whole } of writes)
      overwritten.set(storage, coverOf(storage).add(whole ? WHOLE : layout.key));
    for (const { storage } of reads) overwritten.set(storage, new Set());
    return true;
  };
  return steps.toReversed().filter(isNeeded).reverse();
}

/** The steps that give the same in every replay, and the storages that only such steps write. */
export function constantsOf(
  steps: readonly Step[],
  isPrivate: (storage: Storage) => boolean,
): { once: Set<Step>; constants: Set<Storage> } {
  const writers = stepsBy('writes', steps);
  const [once, constants, read] = [new Set<Step>(), new Set<Storage>(), new Set<Storage>()];
  for (const step of steps) {
    for (const { storage } of step.reads) {
      read.add(storage);
      if (isPrivate(storage) && !writers.has(storage)) constants.add(storage);
    }
    const isOnlyWriter = step.writes.every(
      ({ storage }) => isPrivate(storage) && writers.get(storage)!.size === 1 && !read.has(storage),
    );
    // Any other kernel may keep a state of its own.
    const isPure = step.bytes !== undefined || step.formula !== undefined;
    if (!isPure || !isOnlyWriter || !step.reads.every(({ storage }) => constants.has(storage))) continue;
    once.add(step);
    for (const { storage } of step.writes) constants.add(storage);
  }
  return { once, constants };
}
