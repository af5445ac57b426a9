import type { Node } from 'acorn';
import type { NumberType } from '../dtype/promotion.js';
import { OpyardError } from '../errors.js';
import type { WholePower } from '../tree/program.js';
import type { CallValues, Known } from '../tree/known.js';
import { shapeText } from '../tree/print.js';
import { pruned } from '../tree/prune.js';
import {
  operandsOf,
  type Action,
  type Lambda,
  type Local,
  type Place,
  type Step,
  type Steps,
  type TileShape,
} from '../tree/tree.js';
import {
  computed,
  join,
  mistake,
  sameType,
  type Closure,
  type Computed,
  type Value,
  type ValueType,
} from './values.js';

/** Expands a call of a function. */
export type Inliner = (checker: Checker, fn: Closure, args: readonly Value[], site: string) => Value;

/** What a check starts from. */
export interface Premises {
  /** The sites of the powers whose exponents may be negative. */
  readonly floatPowers?: readonly string[];
  /** A read out of range is an error. */
  readonly strict?: boolean | undefined;
  /** For the library's own code, whose loops are known to end. */
  readonly trusted?: boolean;
  /** For code that may use tiles: the call that it is first checked for. */
  readonly call?: CallValues;
}

/** Thrown when code cannot be checked for lengths in general, but only for those of one call. */
export const NEEDS_LENGTHS = Symbol('the lengths must be literals');

/** A callback that is being checked. What it reads of outer variables is taken before it, in `prelude`. */
interface Callback {
  readonly prelude: Steps;
  readonly firstLocal: number;
}

const MAX_ROUNDS = 32;
const MAX_EFFORT = 400_000;
const MAX_STEPS = 400_000;

/**
 * One round of checking a program, which builds its typed tree. A variable has the promotion of all that is assigned
 * to it, which is known only at the end: so rounds repeat until one learns nothing new, and that one is the result.
 */
export class Checker {
  /** The cursor: the list that steps go to. */
  steps: Steps = [];
  /** The innermost piece of source that is being checked. */
  place!: Place;
  /** Names the place being checked by the chain of calls that leads to it. */
  site = '';
  /** The functions being expanded, outermost first. */
  readonly stack: Closure['node'][] = [];
  expansions = 0;
  loopDepth = 0;
  readonly messages = new Set<string>();
  readonly wholePowers: WholePower[] = [];
  /** Expressions whose values someone wants to see when they have been checked. */
  readonly watched = new Map<Node, Value | undefined>();
  /** An error that only counts if the types turn out to be final. */
  pendingError: OpyardError | undefined;
  readonly assumptions: ((call: CallValues) => boolean)[] = [];
  readonly #callbacks: Callback[] = [];
  #locals = 0;
  #count = 0;
  #learnt = false;

  private constructor(
    readonly inline: Inliner,
    readonly premises: Premises,
    private readonly types: Map<string, ValueType>,
    private readonly spent: { effort: number },
  ) {}

  /** Runs `check` on a fresh checker until the types have settled. */
  static settle<Result>(inline: Inliner, premises: Premises, check: (checker: Checker) => Result): Result {
    const [types, spent] = [new Map<string, ValueType>(), { effort: 0 }];
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const checker = new Checker(inline, premises, types, spent);
      try {
        const result = check(checker);
        if (checker.#learnt) continue;
        if (checker.pendingError) throw checker.pendingError;
        return result;
      } catch (error) {
        if (error instanceof RangeError) throw new OpyardError('LIMIT', 'The code and its helpers nest too deeply.');
        if (!checker.#learnt || (error instanceof OpyardError && error.code === 'LIMIT')) throw error;
      }
    }
    throw new OpyardError('LIMIT', `The types of the variables do not settle in ${MAX_ROUNDS} rounds. Add casts.`);
  }

  /** Counts work, over all rounds. Code that emits nothing, such as arithmetic on literals, must end soon too. */
  spend(effort: number): void {
    this.spent.effort += effort;
    if (this.spent.effort > MAX_EFFORT) {
      throw new OpyardError('LIMIT', `With its helpers expanded, the code takes over ${MAX_EFFORT} steps to compile.`);
    }
  }

  local(type: NumberType, shape: TileShape = []): Local {
    return { id: this.#locals++, type, shape };
  }

  emit(action: Action): void {
    if (++this.#count > MAX_STEPS) {
      throw new OpyardError('LIMIT', 'With its helpers expanded, the code has too many operations.');
    }
    this.steps.push(Object.assign(action, { place: this.place }));
  }

  /** Emits the step that sets a new local. Without a `shape`, it has that of its operands, broadcast. */
  compute(type: NumberType, action: (to: Local) => Action, shape?: TileShape): Computed {
    const to = { id: this.#locals++, type, shape: shape ?? [] };
    const step = action(to);
    if (!shape && this.premises.call) to.shape = this.broadcast(operandsOf(step as Step).map((each) => each.shape));
    this.emit(step);
    return computed(to);
  }

  variable(type: NumberType, shape: TileShape = []): Local {
    return this.compute(type, (to) => ({ op: 'declare', to }), shape).local;
  }

  /** The present value of a variable. */
  get(from: Local): Computed {
    const steps = this.#callbacks.find(({ firstLocal }) => from.id < firstLocal)?.prelude ?? this.steps;
    return this.within(steps, () => this.compute(from.type, (to) => ({ op: 'get', to, from }), from.shape));
  }

  /** Whether a variable is from outside the callback that is being checked. */
  isOuter(variable: Local): boolean {
    return variable.id < (this.#callbacks.at(-1)?.firstLocal ?? 0);
  }

  /** The function that a step calls for each element, from the steps that `write` emits. */
  callback(inputs: readonly Local[], write: () => readonly Local[]): Lambda {
    const body: Steps = [];
    this.#callbacks.push({ prelude: this.hole(), firstLocal: this.#locals });
    const outputs = this.within(body, write);
    this.#callbacks.pop();
    return { inputs, body, outputs };
  }

  /** Whether something holds of some lengths. Of those that come with a call it is assumed, and tested for each call. */
  assume(lengths: readonly Known[], holds: (...values: number[]) => boolean): boolean {
    const test = (call: CallValues) => holds(...lengths.map((length) => Number(length.evaluate(call))));
    if (lengths.every(({ literal }) => literal !== undefined)) return test(this.premises.call!);
    if (!test(this.premises.call!)) throw NEEDS_LENGTHS;
    this.assumptions.push(test);
    return true;
  }

  /** Whether two shapes are the same. */
  sameShape(a: TileShape, b: TileShape): boolean {
    return (
      a.length === b.length &&
      a.every((each, i) => each.text === b[i]!.text || this.assume([each, b[i]!], (x, y) => x === y))
    );
  }

  /** The shape that NumPy broadcasts some to. */
  broadcast(shapes: readonly TileShape[]): TileShape {
    return shapes.reduce((a, b) => {
      const [long, short] = a.length < b.length ? [b, a] : [a, b];
      return long.map((length, axis) => {
        const other = short[axis - long.length + short.length];
        if (!other || other.literal === 1) return length;
        if (length.literal === 1) return other;
        if (this.sameShape([length], [other])) return other.literal === undefined ? length : other;
        throw mistake(
          `The shapes ${shapeText(a)} and ${shapeText(b)} do not broadcast: from the last axis, lengths must be equal or 1.`,
        );
      });
    }, []);
  }

  /** A branch that gives no values. Its sides may be filled later. */
  branch(condition: Local, yes: Steps, no: Steps = []): void {
    this.emit({ op: 'if', condition, yes: { body: yes, outputs: [] }, no: { body: no, outputs: [] }, results: [] });
  }

  /** Leaves room at the cursor for steps that can only be written later, through {@link within}. */
  hole(): Steps {
    const body: Steps = [];
    this.emit({ op: 'block', body });
    return body;
  }

  /** Runs `write` with the cursor in `steps`, then puts the cursor back. */
  within<Result>(steps: Steps, write: () => Result): Result {
    const outer = this.steps;
    this.steps = steps;
    const result = write();
    this.steps = outer;
    return result;
  }

  /** A function of its own, from the steps that `write` emits and the outputs that it gives. */
  lambda(inputs: readonly Local[], write: () => readonly Local[]): Lambda {
    const body: Steps = [];
    const outputs = this.within(body, write);
    // A round that has learnt something is thrown away, and its steps may be incomplete.
    return this.#learnt ? { inputs, body: [], outputs } : pruned({ inputs, body, outputs });
  }

  /** The type that the variable at `site` is known to need so far. */
  typeAt(site: string): ValueType | undefined {
    return this.types.get(site);
  }

  /** Widens the type at `site` to hold `type` too, and returns it. */
  widen(site: string, type: ValueType): ValueType {
    const earlier = this.types.get(site);
    const joined = earlier ? join(this, earlier, type) : type;
    this.types.set(site, joined);
    return joined;
  }

  /** Whether `inUse`, which steps were emitted for, holds `type` too. If not, a next round has `site` widened. */
  holds(site: string, inUse: ValueType, type: ValueType): boolean {
    const same = sameType(this.widen(site, type), inUse);
    if (!same) this.#learnt = true;
    return same;
  }
}
