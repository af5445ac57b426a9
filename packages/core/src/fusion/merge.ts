// Merges each step into those that made what it reads, for as long as one launch can do the work of two.
import type { Storage } from '../memory/storage.js';
import { formOf, readsOf, type Form } from './forms.js';
import { isHead, nodesOf, valuesOf, type Formula } from './formula.js';
import { appended, inlined, isOnCpu } from './join.js';
import { commute, stepsBy, touches, type Step } from './step.js';

/** How many steps back a producer is looked for, which keeps the pass linear in a long recording. */
const REACH = 128;

/** What the pass must know beside the steps. */
export interface Bounds {
  /** Whether nothing but the steps can see a storage. */
  readonly isPrivate: (storage: Storage) => boolean;
  /** Whether one of the given steps may be part of a launch of this form. */
  readonly allows: (step: Step, form: Form) => boolean;
}

const membersOf = (step: Step) => step.members ?? [step];

/** Whether a head of `second` reads what `first` writes: it could read any element of that. */
const feedsHead = (first: Step, second: Formula) =>
  nodesOf(valuesOf(second)).some(
    (node) =>
      isHead(node) && node.launch.inputs.all.some((arg) => !arg.isScalar && touches(first.writes, arg.tensor.storage)),
  );

/** The same work in fewer steps. */
export function merge(steps: readonly Step[], { isPrivate, allows }: Bounds): Step[] {
  const readers = stepsBy('reads', steps);
  const done: Step[] = [];

  function joined(first: Step, second: Step): Step | undefined {
    if (feedsHead(first, second.formula!)) return undefined;
    const isSpent = (storage: Storage) =>
      isPrivate(storage) && [...(readers.get(storage) ?? [])].every((each) => each === first || each === second);
    const members = [...membersOf(first), ...membersOf(second)];
    const stepFor = (whole: Formula | undefined): Step | undefined => {
      if (!whole) return undefined;
      const outputs = whole.outputs.filter(
        ({ tensor: { storage } }) => touches(second.writes, storage) || !isSpent(storage),
      );
      const formula = { ...whole, outputs };
      const form = formOf(formula);
      if (!form || !members.every((member) => allows(member, form))) return undefined;
      const calls = [...new Set([...first.calls, ...second.calls])].sort((a, b) => a.order - b.order);
      return { formula, members, calls, reads: readsOf(formula), writes: outputs.map(({ tensor }) => tensor) };
    };
    const vanishes = first.writes.every(({ storage }) => isSpent(storage));
    // Rows that are both folded and stored are computed twice.
    if (!vanishes && !first.formula!.axes && second.formula!.axes && isOnCpu(first.formula!)) return undefined;
    return (
      stepFor(appended(first.formula!, second.formula!)) ??
      (vanishes ? stepFor(inlined(first.formula!, second.formula!)) : undefined)
    );
  }

  /** Merges the step at `at` with an earlier one, and gives the place of the result. */
  function mergeBack(at: number): number | undefined {
    const second = done[at]!;
    for (let from = at - 1; from >= Math.max(0, at - REACH); from--) {
      const first = done[from]!;
      if (!first.formula || !first.writes.some(({ storage }) => touches(second.reads, storage))) continue;
      const between = done.slice(from + 1, at);
      const sinks = between.every((step) => commute(step, first));
      const both = sinks || between.every((step) => commute(step, second)) ? joined(first, second) : undefined;
      if (!both) continue;
      for (const step of [first, second]) for (const { storage } of step.reads) readers.get(storage)!.delete(step);
      for (const { storage } of both.reads) readers.get(storage)!.add(both);
      done.splice(from, at - from + 1, ...(sinks ? [...between, both] : [both, ...between]));
      return sinks ? at - 1 : from;
    }
    return undefined;
  }

  for (const step of steps) {
    let at: number | undefined = done.push(step) - 1;
    while (step.formula && at !== undefined) at = mergeBack(at);
  }
  return done;
}
