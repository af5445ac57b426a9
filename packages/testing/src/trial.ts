// Runs of kernels, each watched for all that it does beside giving a result.
import { BufferArgs, OpyardError, isInexact, messageOf, partsOf, sameShape } from '@opyard/core';
import type { ErrorCode, Tensor, TensorSpec, Workspace } from '@opyard/core';
import { Arena, roomFor, type Placement } from './arena.js';
import { ARRANGEMENTS, type Arrangement, type Layouts } from './arrangements.js';
import { countLeaks } from './leaks.js';
import type { Check } from './report.js';
import type { Runner, Subject } from './subject.js';
import { formatIndex, hasShape, isValues, valuesFrom, type Case, type Values } from './values.js';

/** A mistake, and what shows it. */
export type Fault = readonly [check: Check, detail: string];

/** What a run gave. `leaked` counts the allocations that outlived it. */
export type Outcome =
  | { readonly outputs: readonly Values[]; readonly faults: readonly Fault[]; readonly leaked: number }
  | { readonly thrown: unknown };

/** A kernel's outputs, which others are held to. */
export interface Reference {
  readonly runner: Runner;
  readonly outputs: readonly Values[];
}

/** Whether what a run threw is an OpyardError with one of the codes. */
export const hasCode = (thrown: unknown, ...codes: ErrorCode[]): boolean =>
  thrown instanceof OpyardError && codes.includes(thrown.code);

/** What a run threw, as part of a sentence. */
export const formatThrown = (thrown: unknown): string =>
  thrown instanceof OpyardError ? `${thrown.code}: ${thrown.reason.replace(/\.$/, '')}` : messageOf(thrown);

/** The byte that memory is filled with. In every float type, each makes a number that is far from 0. */
export const fillerOf = (arrangement: Arrangement): number => (arrangement === 'again' ? 0xc7 : 0x5a);

/** What an output holds before a call adds to it. */
export const addendFor = (spec: TensorSpec): Values =>
  valuesFrom(spec, (i) => (isInexact(spec.dtype) ? ((i % 3) + 1) / 4 : i % 3));

interface Placed {
  readonly name: string;
  readonly arena: Arena;
  readonly view: Tensor;
}

/** Runs a case. Whatever the call or a later read throws is part of the outcome. */
export async function runTrial(
  subject: Subject,
  runner: Runner,
  call: Case,
  arrangement: Arrangement = 'plain',
): Promise<Outcome> {
  const { rt, fn } = subject;
  const { device, pin } = runner;
  try {
    return await rt.scope(async (scope) => {
      const { inputs, outputs } = arrange(subject, scope, device, call, arrangement);
      const placed = [...inputs.filter((each) => each !== undefined), ...outputs];
      const arenas = [...new Set(placed.map(({ arena }) => arena))];
      for (const arena of arenas) arena.upload();
      const args = call.inputs.map((input, i) =>
        isValues(input) ? inputs[i]!.view : hasShape(input) ? scope.sparse({ ...input.options(), device }) : input,
      );
      const results = new BufferArgs();
      for (const { view } of outputs) results.addArg(view, 'add' in ARRANGEMENTS[arrangement] ? 'add' : 'assign');
      const leaked = countLeaks(rt, () => scope.calc(fn, args, results, call.config, { kernel: pin, device }));
      subject.runs.set(runner, (subject.runs.get(runner) ?? 0) + 1);
      await Promise.all(arenas.map((arena) => arena.download()));
      const faults = placed.flatMap((each) => trespassOn(each, outputs));
      return { outputs: outputs.map(({ arena, view }) => arena.get(view)), faults, leaked };
    });
  } catch (thrown) {
    return { thrown };
  }
}

/** The plain run of each kernel that takes the case. */
export async function runPlain(
  subject: Subject,
  call: Case,
  runners: readonly Runner[],
): Promise<Map<Runner, Outcome>> {
  const outcomes = await Promise.all(runners.map(async (each) => [each, await runTrial(subject, each, call)] as const));
  return new Map(outcomes.filter(([, outcome]) => !('thrown' in outcome && hasCode(outcome.thrown, 'NO_KERNEL'))));
}

/** The outputs of the first kernel that can compute a case. */
export async function referenceFor(subject: Subject, call: Case): Promise<Reference | undefined> {
  for (const runner of subject.runners) {
    const outcome = await runTrial(subject, runner, call);
    if ('outputs' in outcome) return { runner, outputs: outcome.outputs };
  }
  return undefined;
}

function arrange(subject: Subject, scope: Workspace, device: string, call: Case, arrangement: Arrangement) {
  const layouts: Layouts = ARRANGEMENTS[arrangement];
  const specs = subject.rt.infer(subject.fn, call.inputs, call.config);
  const arenaOf = (room: number) => new Arena(scope, device, room, layouts.outputs !== 'alone', fillerOf(arrangement));
  const host = layouts.overlap ? hostOf(call, specs[0]) : -1;
  const inputs = call.inputs.map((input, i): Placed | undefined => {
    if (!isValues(input)) return undefined;
    const placement: Placement = layouts.inputs === 'broadcast' && !repeats(input) ? 'guarded' : layouts.inputs;
    const arena = arenaOf(Math.max(roomFor(input, placement), i === host ? roomFor(specs[0]!, layouts.outputs) : 0));
    const view = arena.place(input, placement);
    arena.set(view, input);
    return { name: subject.nameOf('inputs', i), arena, view };
  });
  const outputs = specs.map((spec, i): Placed => {
    const arena = (i === 0 && inputs[host]?.arena) || arenaOf(roomFor(spec, layouts.outputs));
    const view = arena.place(spec, layouts.outputs);
    if (layouts.add) arena.set(view, addendFor(spec));
    return { name: subject.nameOf('outputs', i), arena, view };
  });
  return { inputs, outputs };
}

/** The input that an output is laid over: one just like it if there is one, since kernels treat that case apart. */
function hostOf({ inputs }: Case, output: TensorSpec | undefined): number {
  if (!output) return -1;
  const twin = inputs.findIndex((x) => isValues(x) && x.dtype === output.dtype && sameShape(x.shape, output.shape));
  return twin < 0 ? inputs.findIndex(isValues) : twin;
}

/** Whether every slice along the first axis is the same. */
function repeats({ data, shape }: Values): boolean {
  const slice = data.length / (shape[0] ?? 1);
  return (data as Float64Array).every((value, i) => value === data[i % slice]);
}

function trespassOn({ name, arena, view }: Placed, outputs: readonly Placed[]): Fault[] {
  const written = outputs.filter((output) => output.arena === arena).map((output) => output.view);
  const change = arena.firstChange(view, written);
  if (!change) return [];
  const { inside, element } = change;
  if (inside)
    return [['input-changed', `changes its input ${name}${formatIndex(view, element * partsOf(view.dtype))}`]];
  return [['stray-write', `writes outside ${name}, which has ${view.size} elements, at offset ${element}`]];
}
