// From the sketch of a recorded function to the launches of its replay.
import { OpyardError } from '@opyard/compiler';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import type { Storage } from '../memory/storage.js';
import { launchFor } from './emit.js';
import { formOf, type Form } from './forms.js';
import { formulaOf } from './formula.js';
import { merge } from './merge.js';
import { constantsOf, withoutDead } from './prune.js';
import type { Step } from './step.js';

export { Sketch } from './sketch.js';
export type { Step } from './step.js';

/** What a fused recording runs. Each step has a launch, or bytes to write. */
export interface Fused {
  /** The steps that run only once, and the storages that they fill. */
  readonly once: readonly Step[];
  readonly constants: ReadonlySet<Storage>;
  readonly steps: readonly Step[];
}

/** Merges steps. Those of a launch that the compiler refuses are merged again, with that form closed to them. */
function merged(steps: readonly Step[], isPrivate: (storage: Storage) => boolean, dispatcher: Dispatcher): Step[] {
  const refused = new Map<Step, Set<Form>>();
  const allows = (step: Step, form: Form) => !refused.get(step)?.has(form);
  const compiled = (step: Step) => {
    if (!step.members) return step;
    try {
      return { ...step, launch: launchFor(step.formula!, dispatcher) };
    } catch (error) {
      if (!(error instanceof OpyardError)) throw error;
      const form = formOf(step.formula!)!;
      for (const member of step.members) refused.set(member, (refused.get(member) ?? new Set<Form>()).add(form));
      return undefined;
    }
  };
  for (;;) {
    const result = merge(steps, { isPrivate, allows }).map(compiled);
    if (!result.includes(undefined)) return result as Step[];
  }
}

/** Drops what nothing reads, sets aside what never changes, and merges the rest. */
export function fuse(
  sketched: readonly Step[],
  isPrivate: (storage: Storage) => boolean,
  dispatcher: Dispatcher,
): Fused {
  const needed = withoutDead(sketched, isPrivate).map((step) => ({
    ...step,
    formula: step.launch && formulaOf(step.launch),
  }));
  const { once, constants } = constantsOf(needed, isPrivate);
  const rest = needed.filter((step) => !once.has(step));
  return { once: [...once], constants, steps: merged(rest, isPrivate, dispatcher) };
}
