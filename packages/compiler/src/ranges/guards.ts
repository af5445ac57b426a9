// What it takes for weak integers never to wrap in silence: more bits where the shapes call for them, and a check
// wherever the data might.
import { isWeak, type WeakType } from '../dtype/promotion.js';
import { bytesOf, isInteger, realOf } from '../dtype/table.js';
import type { TypedTree } from '../tree/program.js';
import { operandsOf, stepsIn, type Lambda, type Local, type Step } from '../tree/tree.js';
import { Ranges, type CallShape } from './analysis.js';
import { between, contains, intervalOf } from './interval.js';

/** How one variant of a program treats its weak values. */
export interface Guards {
  /** The weak types that are computed in 64 bits, and not in 32. */
  readonly wide: ReadonlySet<WeakType>;
  /** The operations and conversions whose results are checked, and the loops whose steps are. */
  readonly checked: ReadonlySet<Step>;
}

const INT32 = intervalOf('int32');
/** A little less than 64 bits, since the intervals themselves are rounded. */
const INT64 = between(-(2 ** 62), 2 ** 62);
const EXACT_FLOAT32 = between(-(2 ** 24), 2 ** 24);
/** The operations whose low bits depend only on the low bits of their operands. */
const MODULAR = new Set(['add', 'subtract', 'multiply', 'negative']);
const GROWING = new Set([...MODULAR, 'abs', 'pow']);

const isWord = ({ type }: Local) => type === 'weakInt' || (!isWeak(type) && isInteger(type) && bytesOf(type) >= 4);

/** The locals of which more is used than the low 32 bits. The others may wrap. */
function observedIn(lambdas: readonly Lambda[], steps: readonly Step[]): Set<Local> {
  const observed = new Set(lambdas.flatMap(({ outputs }) => outputs));
  const sources = new Map<Local, Local[]>();
  const flow = (to: Local, ...from: Local[]) => sources.get(to)?.push(...from) ?? sources.set(to, from);
  for (const step of steps) {
    const narrows = step.op === 'cast' && step.overflow === 'wrap' && !isWeak(step.to.type) && isInteger(step.to.type);
    if (narrows && bytesOf(step.to.type as 'int32') <= 4 && isWord(step.from)) continue;
    if (step.op === 'select') flow(step.to, step.yes, step.no);
    if (step.op === 'if') step.results.forEach((to, i) => flow(to, step.yes.outputs[i]!, step.no.outputs[i]!));
    const passes =
      step.op === 'get' ||
      step.op === 'assign' ||
      step.op === 'cast' ||
      (step.op === 'apply' && MODULAR.has(step.name));
    if (step.op === 'select' || step.op === 'if') observed.add(step.condition);
    else if (passes && isWord(step.to) && operandsOf(step).every(isWord)) flow(step.to, ...operandsOf(step));
    else for (const operand of operandsOf(step)) observed.add(operand);
  }
  for (const local of observed) for (const source of sources.get(local) ?? []) observed.add(source);
  return observed;
}

/** Weak values are computed in 64 bits if any of them meets a 64-bit dtype. */
export function widthsOf(steps: readonly Step[], wide = new Set<WeakType>()): Set<WeakType> {
  const casts = steps.flatMap((step) => (step.op === 'cast' && !step.exact && isWeak(step.from.type) ? step : []));
  for (const type of ['weakFloat', 'weakInt'] as const) {
    const isWide = ({ type: to }: Local) => (isWeak(to) ? wide.has(to) : bytesOf(realOf(to)) === 8);
    if (casts.some(({ from, to }) => from.type === type && isWide(to))) wide.add(type);
  }
  return wide;
}

/** Finds the guards for the calls of one typed tree. */
export class GuardFinder {
  readonly #steps: readonly Step[];
  /** The steps that give a weak integer, or fit one to a dtype, where the whole value matters. */
  readonly #risks: readonly Step[];
  readonly #loops: readonly (Step & { op: 'loop' })[];
  /** The conversions of weak integers that a weak float variable takes. */
  readonly #stored: readonly Local[];

  constructor(private readonly tree: TypedTree) {
    const lambdas = Object.values(tree.lambdas);
    const steps = (this.#steps = lambdas.flatMap(({ body }) => stepsIn(body)));
    const risks = steps.filter((step) => {
      if (step.op === 'cast' && step.from.type === 'weakInt') {
        return step.overflow === 'fit' && !isWeak(step.to.type) && isInteger(step.to.type);
      }
      return 'to' in step && step.to.type === 'weakInt' && ['known', 'cast', 'apply'].includes(step.op);
    });
    const observed = risks.length > 0 ? observedIn(lambdas, steps) : new Set();
    this.#risks = risks.filter((step) => 'to' in step && (observed.has(step.to) || !isWord(step.to)));
    this.#loops = steps.filter((step) => step.op === 'loop');
    const assigned = new Set(
      steps.flatMap((step) => (step.op === 'assign' && step.to.type === 'weakFloat' ? step.from : [])),
    );
    this.#stored = steps.flatMap((step) =>
      step.op === 'cast' && step.from.type === 'weakInt' && assigned.has(step.to) ? step.from : [],
    );
  }

  /** False if one variant serves every call. */
  get varies(): boolean {
    return this.#risks.length + this.#loops.length + this.#stored.length > 0;
  }

  /** The guards for one call, or for any. Two that have the same `key` are the same. */
  find(call: CallShape | undefined): Guards & { readonly key: string } {
    const [wide, checked] = [new Set<WeakType>(), new Set<Step>()];
    if (!this.varies) return { wide: widthsOf(this.#steps), checked, key: '' };
    const ranges = new Ranges(this.tree, call);
    const needs = (local: Local, room: typeof INT32) => !contains(room, ranges.of(local)) && !ranges.of(local).data;
    if (this.#stored.some((local) => needs(local, EXACT_FLOAT32))) wide.add('weakFloat');
    if (this.#risks.some((step) => 'to' in step && step.to.type === 'weakInt' && needs(step.to, INT32)))
      wide.add('weakInt');
    widthsOf(this.#steps, wide);

    const room = wide.has('weakInt') ? INT64 : INT32;
    for (const step of this.#risks) {
      if (
        step.op === 'cast' &&
        step.from.type === 'weakInt' &&
        !contains(intervalOf(step.to.type), ranges.of(step.from))
      )
        checked.add(step);
      if (step.op === 'apply' && GROWING.has(step.name) && !contains(room, ranges.of(step.to))) checked.add(step);
    }
    for (const loop of this.#loops) {
      const { bound, rises, hasExit } = loop.counting;
      const { low, high } = ranges.of(bound);
      if (!hasExit && (rises ? low === Infinity : high === -Infinity))
        throw loop.place.source.error(loop.place, ENDLESS);
      if (ranges.stalling.has(loop)) checked.add(loop);
    }
    const key = [...wide, ...this.#steps.flatMap((step, i) => (checked.has(step) ? i : []))].join();
    return { wide, checked, key };
  }
}

/** The reason to refuse a loop that only its bound could end, when that is infinite. */
export const ENDLESS = 'This loop never ends: its bound is infinite, and it has no break or return.';
