// Runs a typed tree on intervals, to learn all that each of its numbers can be in one call.
import { isWeak } from '../dtype/promotion.js';
import { isInteger } from '../dtype/table.js';
import type { CallValues, Known } from '../tree/known.js';
import type { TypedTree } from '../tree/program.js';
import type { Lambda, Local, Step, StepOf, Steps } from '../tree/tree.js';
import { ANY, between, contains, inType, intervalOf, resultOf, union, type Interval } from './interval.js';

/** What is known of a call when it is planned. Its scalar arguments are not. */
export interface CallShape extends CallValues {
  /** How many values each position takes. For a fold, that is also how many elements it combines. */
  readonly positions: readonly number[];
}

/** A loop of at most this many turns is followed turn by turn. */
const FEW_TURNS = 16;
const MAX_ROUNDS = 4;
/** Nested loops multiply the rounds. Past this many steps, a loop's variables are taken to be anything. */
const MAX_EFFORT = 50_000;
const ZERO = between(0, 0);

/** What one turn of a loop may do to a variable: set it to some values, and add to it in all. */
interface Change {
  set: Interval | undefined;
  added: Interval;
}
type Changes = Map<Local, Change>;

/** The step that last set a local, and the list that it is in. */
interface Definition {
  readonly step: Step;
  readonly steps: Steps;
}

const isWhole = ({ type }: Local) => (isWeak(type) ? type === 'weakInt' : isInteger(type));

/** The intervals of one call of a typed tree, or of all its calls if there is no `call`. */
export class Ranges {
  /** For each local, all that it has been seen to be. */
  readonly #seen = new Map<Local, Interval>();
  /** The loops in which a step may fail to move the counter. */
  readonly stalling = new Set<StepOf<'loop'>>();
  readonly #now = new Map<Local, Interval>();
  readonly #definitions = new Map<Local, Definition>();
  #variables = new Map<Local, Interval>();
  #changes: Changes = new Map();
  #effort = 0;

  constructor(
    { kind, lambdas, origins }: TypedTree,
    private readonly call?: CallShape,
  ) {
    const first = kind === 'fold' ? lambdas.load : lambdas.code;
    const count = (axis: number) => call?.positions[axis] ?? 2 ** 31;
    const given = first.inputs.map(({ type }, i) =>
      origins[i]!.from === 'position' ? between(0, Math.max(0, count(origins[i]!.index) - 1), !call) : intervalOf(type),
    );
    const results = this.#call(first, given);
    if (kind !== 'fold') return;
    const empty = lambdas.identity ? this.#call(lambdas.identity, []) : results;
    const totals = this.#fold(lambdas.combine, results, count(0)).map((each, i) => union(each, empty[i]!));
    this.#call(
      lambdas.store,
      lambdas.store.inputs.map(({ type }, i) => totals[i] ?? intervalOf(type)),
    );
    // An exclusive scan combines the identity with its elements.
    if (lambdas.identity) this.#call(lambdas.combine, [...empty, ...results]);
  }

  /** All that a number can be. What never runs is zero. */
  of(value: Local | Known): Interval {
    return 'kind' in value ? this.#known(value) : (this.#seen.get(value) ?? ZERO);
  }

  #known(value: Known): Interval {
    if (value.literal === undefined && (!this.call || value.source === 'argument')) {
      return value.type === 'weakFloat' ? ANY : intervalOf(value.type === 'bool' ? 'bool' : 'int32');
    }
    const number = Number(value.evaluate(this.call!));
    return between(number, number);
  }

  #get(local: Local): Interval {
    return this.#now.get(local) ?? intervalOf(local.type);
  }

  #set(local: Local, interval: Interval): void {
    const held = inType(interval, local.type);
    this.#now.set(local, held);
    this.#seen.set(local, union(this.#seen.get(local) ?? held, held));
  }

  #call({ inputs, body, outputs }: Lambda, args: readonly Interval[]): Interval[] {
    inputs.forEach((input, i) => this.#set(input, args[i]!));
    this.#run(body);
    return outputs.map((output) => this.#get(output));
  }

  /** A combiner is associative, so any grouping of `count` elements gives what a balanced one does. */
  #fold(combine: Lambda, elements: readonly Interval[], count: number): readonly Interval[] {
    let totals = elements;
    for (let size = 1; size === 1 || size < count; size *= 2) {
      const [earlier, next] = [totals, this.#call(combine, [...totals, ...totals])];
      if (next.every((each, i) => contains(earlier[i]!, each))) break;
      totals = next.map((each, i) => union(earlier[i]!, each));
    }
    return totals;
  }

  #run(steps: Steps): void {
    this.#effort += steps.length;
    for (const step of steps) {
      if ('to' in step) this.#definitions.set(step.to, { step, steps });
      this.#step(step, steps);
    }
  }

  #step(step: Step, steps: Steps): void {
    switch (step.op) {
      case 'known': {
        const value = this.#known(step.value);
        // An infinite identity saturates, so it does not call for more bits.
        const saturates = step.value.type === 'weakFloat' && step.to.type === 'weakInt';
        const held = (end: number) => Math.min(Math.max(Math.trunc(end), -(2 ** 31)), 2 ** 31 - 1);
        return this.#set(step.to, saturates ? between(held(value.low), held(value.high), true) : value);
      }
      case 'cast': {
        const from = this.#get(step.from);
        // All values of a word are likely, unlike those of an int32 that is only being compared.
        if (step.to.type === 'weakInt' && step.from.type === 'uint32')
          return this.#set(step.to, { ...from, data: false });
        // A NaN becomes zero.
        const truncates = isWhole(step.to) && !isWhole(step.from);
        return this.#set(step.to, truncates ? union(resultOf('trunc', [from]), ZERO) : from);
      }
      case 'apply':
        return this.#set(
          step.to,
          resultOf(
            step.name,
            step.args.map((arg) => this.#get(arg)),
          ),
        );
      case 'select':
        return this.#set(step.to, union(this.#get(step.yes), this.#get(step.no)));
      case 'broadcast':
      case 'transpose':
      case 'reshape':
        return this.#set(step.to, this.#get(step.from));
      case 'at':
        return this.#set(step.to, union(this.#get(step.from), ZERO));
      case 'set':
        this.#now.set(step.to, union(this.#variables.get(step.to)!, this.#get(step.from)));
        return this.#assign(step.to, step.to, steps);
      case 'build':
        return this.#set(
          step.to,
          this.#call(
            step.lambda,
            step.to.shape.map((length) => between(0, this.#known(length).high - 1)),
          )[0]!,
        );
      case 'scan':
        return this.#set(
          step.to,
          this.#fold(step.lambda, [this.#get(step.from)], this.#known(step.to.shape.at(-1)!).high)[0]!,
        );
      case 'fold': {
        const count = step.axes.reduce((product, axis) => product * this.#known(step.args[0]!.shape[axis]!).high, 1);
        const totals = this.#fold(
          step.lambda,
          step.args.map((arg) => union(this.#get(arg), step.kind === 'sum' ? ZERO : this.#get(arg))),
          count,
        );
        return step.results.forEach((result, i) => this.#set(result, totals[i]!));
      }
      case 'sort':
        return this.#set(step.to, between(0, this.#known(step.args[0]!.shape.at(-1)!).high));
      case 'window':
      case 'dot':
      case 'read':
        return this.#set(step.to, intervalOf(step.to.type));
      case 'declare':
        this.#changes.delete(step.to);
        return void this.#variables.set(step.to, ZERO);
      case 'get':
        return this.#set(step.to, this.#variables.get(step.from)!);
      case 'assign':
        return this.#assign(step.to, step.from, steps);
      case 'if':
        return this.#branch(step);
      case 'loop':
        return this.#loop(step);
    }
  }

  /** The step that computes a whole number, before any casts that leave it as it is. */
  #origin(value: Local): Definition | undefined {
    const definition = this.#definitions.get(value);
    if (definition?.step.op !== 'cast') return definition;
    const { from, to } = definition.step;
    return isWhole(from) && isWhole(to) && contains(intervalOf(to.type), this.#get(from))
      ? this.#origin(from)
      : definition;
  }

  /** The name and the other operand of the operation by which `value` comes from a variable, if it is in `steps`. */
  #updateOf(variable: Local, value: Local, steps: Steps): { name: string; operand: Interval } | undefined {
    const update = this.#origin(value)?.step;
    if (update?.op !== 'apply' || update.args.length !== 2) return undefined;
    // An operation in a narrower type than the variable's might have wrapped.
    const exact = resultOf(
      update.name,
      update.args.map((arg) => this.#get(arg)),
    );
    if (update.to.type !== variable.type && !contains(intervalOf(update.to.type), exact)) return undefined;
    const side = update.args.findIndex((arg) => {
      const source = this.#origin(arg);
      return source?.steps === steps && source.step.op === 'get' && source.step.from === variable;
    });
    if (side < 0 || (side > 0 && update.name !== 'add' && update.name !== 'multiply')) return undefined;
    const operand = this.#get(update.args[1 - side]!);
    return update.name === 'subtract'
      ? { name: 'add', operand: resultOf('negative', [operand]) }
      : { name: update.name, operand };
  }

  #assign(variable: Local, from: Local, steps: Steps): void {
    const value = this.#get(from);
    const update = isWhole(variable) ? this.#updateOf(variable, from, steps) : undefined;
    this.#variables.set(variable, value);
    this.#seen.set(variable, union(this.#seen.get(variable) ?? value, value));
    note(
      this.#changes,
      variable,
      update?.name === 'add' ? { set: undefined, added: update.operand } : { set: value, added: ZERO },
    );
  }

  #branch({ yes, no, results }: StepOf<'if'>): void {
    const before = this.#variables;
    const [first, second] = [yes, no].map(({ body }) => {
      this.#variables = new Map(before);
      this.#effort += before.size / 8;
      this.#run(body);
      return this.#variables;
    });
    this.#variables = joined(first!, second!);
    results.forEach((result, i) => this.#set(result, union(this.#get(yes.outputs[i]!), this.#get(no.outputs[i]!))));
  }

  /** Runs the test and one turn, with the counter anywhere from `start` to its bound. Gives the most turns there can be. */
  #turn(loop: StepOf<'loop'>, start: Interval): number {
    const { counter, rises, inclusive, bound } = loop.counting;
    this.#run(loop.head);
    const limit = 'kind' in bound ? this.#known(bound) : this.#get(bound);
    const gap = isWhole(counter) && !inclusive ? 1 : 0;
    const [first, last] = rises ? [start.low, Math.ceil(limit.high) - gap] : [Math.floor(limit.low) + gap, start.high];
    const type = intervalOf(counter.type);
    const inside = between(
      Math.max(first, type.low),
      Math.min(Math.max(first, last), type.high),
      start.data || limit.data,
    );
    const skipping = this.#variables;
    this.#variables = new Map(skipping).set(counter, inside);
    this.#run(loop.body);
    if (!this.#moves(loop, inside)) this.stalling.add(loop);
    this.#variables = joined(skipping, this.#variables);
    return isWhole(counter) ? Math.max(0, last - first + 1) : Infinity;
  }

  /** Whether a loop's step is sure to move its counter, without overflow. */
  #moves({ counting: { counter, rises } }: StepOf<'loop'>, inside: Interval): boolean {
    const { step, steps } = this.#definitions.get(counter)!;
    const update = step.op === 'assign' && isWhole(counter) ? this.#updateOf(counter, step.from, steps) : undefined;
    const changes = steps.filter((each) => each.op === 'assign' && each.to === counter);
    if (!update || changes.length > 1) return false;
    const { name, operand } = update;
    const after = resultOf(name, [inside, operand]);
    if (!contains(intervalOf(counter.type === 'weakInt' ? 'int32' : counter.type), after)) return false;
    if (name === 'add') return rises ? operand.low >= 1 : operand.high <= -1;
    if (inside.low < 1) return false;
    if (rises) return (name === 'multiply' && operand.low >= 2) || (name === 'leftShift' && operand.low >= 1);
    return (name.endsWith('Divide') && operand.low >= 2) || (name === 'rightShift' && operand.low >= 1);
  }

  #loop(loop: StepOf<'loop'>): void {
    const { counter } = loop.counting;
    const [entry, outer] = [this.#variables, this.#changes];
    const start = entry.get(counter)!;
    let turns = 0;
    for (let round = 1; ; round++) {
      const before = this.#variables;
      this.#changes = new Map();
      this.#variables = new Map(before);
      turns = this.#turn(loop, start);
      const after = this.#variables;
      if ([...entry.keys()].every((each) => contains(before.get(each)!, after.get(each)!))) break;
      if (turns <= FEW_TURNS && this.#effort < MAX_EFFORT) {
        if (round > turns) break;
        continue;
      }
      // A variable that is only added to grows by at most that in each turn.
      const exhausted = round >= MAX_ROUNDS || this.#effort > MAX_EFFORT;
      const next = new Map(before).set(counter, after.get(counter)!);
      for (const [variable, { set, added }] of this.#changes) {
        const [from, old] = [entry.get(variable), before.get(variable)];
        if (!from || !old) continue;
        const grown =
          variable === counter ? next.get(counter)! : resultOf('add', [union(from, set ?? from), times(added, turns)]);
        const reach = inType(grown, variable.type);
        next.set(variable, exhausted && !contains(old, reach) ? intervalOf(variable.type) : union(old, reach));
      }
      this.#variables = next;
      if ([...entry.keys()].every((each) => contains(before.get(each)!, next.get(each)!))) break;
    }
    for (const [variable, { set, added }] of this.#changes) {
      note(
        outer,
        variable,
        variable === counter ? { set: this.#variables.get(counter), added: ZERO } : { set, added: times(added, turns) },
      );
    }
    this.#changes = outer;
  }
}

const times = (added: Interval, turns: number) =>
  resultOf('multiply', [added, between(0, turns, turns >= 2 ** 31 - 1)]);

function note(changes: Changes, variable: Local, { set, added }: Change): void {
  const earlier = changes.get(variable);
  changes.set(variable, {
    set: earlier?.set && set ? union(earlier.set, set) : (earlier?.set ?? set),
    added: resultOf('add', [earlier?.added ?? ZERO, union(ZERO, added)]),
  });
}

/** The variables after either of two paths. */
function joined(a: ReadonlyMap<Local, Interval>, b: Map<Local, Interval>): Map<Local, Interval> {
  for (const [variable, interval] of a) b.set(variable, union(interval, b.get(variable) ?? interval));
  return b;
}
