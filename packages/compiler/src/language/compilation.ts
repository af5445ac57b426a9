import { isWeak, type NumberType, type WeakType } from '../dtype/promotion.js';
import type { DType, Scalar } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { Builder } from './builder.js';
import type { Machine, Term } from './ir.js';
import { limitNesting } from './nesting.js';
import { prune } from './prune.js';
import { simplify } from './simplify.js';
import { formatType, join, type CallValues, type Closure, type Known, type Value, type ValueType } from './values.js';

/** A value that the host supplies to a program for each call. */
export interface Parameter {
  readonly type: Machine;
  evaluate(call: CallValues): Scalar;
}

/** Expands a call of a function. */
export type Inliner = (pass: Pass, fn: Closure, args: readonly Value[], site: string) => Value;

const MAX_PASSES = 32;
const MAX_STEPS = 400_000;

/**
 * One attempt at compiling a program. A variable has the promotion of all that is assigned to it, which is
 * known only at the end: so passes repeat until one learns nothing new, and that one is the result.
 */
export class Pass {
  readonly builder = new Builder();
  readonly parameters: Parameter[] = [];
  readonly checks: string[] = [];
  /** The functions being expanded, outermost first. */
  readonly stack: Closure['node'][] = [];
  /** Names the place being compiled by the chain of calls that leads to it. */
  site = '';
  expansions = 0;
  /** An error that only counts if the types turn out to be final. */
  suspicion: OpyardError | undefined;
  readonly #terms = new Map<Known, Map<string, Term>>();
  readonly #wanted = new Set<WeakType>();
  #learnt = false;

  private constructor(
    readonly inline: Inliner,
    private readonly types: Map<string, ValueType>,
    private readonly wide: Set<WeakType>,
    private readonly spent: { steps: number },
  ) {}

  /** Runs `compile` on a fresh pass until the types have settled. */
  static settle<Result>(inline: Inliner, compile: (pass: Pass) => Result): Result {
    const [types, wide, spent] = [new Map<string, ValueType>(), new Set<WeakType>(), { steps: 0 }];
    for (let passes = 0; passes < MAX_PASSES; passes++) {
      const pass = new Pass(inline, types, wide, spent);
      try {
        const result = compile(pass);
        if (pass.#learnt) continue;
        const before = wide.size;
        for (const type of pass.#wanted) wide.add(type);
        if (wide.size > before) continue;
        if (pass.suspicion) throw pass.suspicion;
        return result;
      } catch (error) {
        if (error instanceof RangeError) throw new OpyardError('LIMIT', 'The code and its helpers nest too deeply.');
        if (!pass.#learnt || (error instanceof OpyardError && error.code === 'LIMIT')) throw error;
      }
    }
    throw new OpyardError('LIMIT', `The types of the variables do not settle in ${MAX_PASSES} passes. Add casts.`);
  }

  /** Counts work, over all passes. Code that emits nothing, such as arithmetic on literals, must end soon too. */
  spend(steps: number): void {
    this.spent.steps += steps;
    if (this.spent.steps > MAX_STEPS) {
      throw new OpyardError('LIMIT', `With its helpers expanded, the code takes over ${MAX_STEPS} steps to compile.`);
    }
  }

  /** The block at the cursor as the body of a routine, tidied for a device, with the registers that it reads. */
  finish(results: readonly Term[]): ReturnType<typeof prune> {
    // A pass that has learnt something is thrown away, and its code may be incomplete.
    const { builder } = this;
    const { body, outputs } = this.#learnt ? { body: [], outputs: results } : simplify(builder, builder.block, results);
    const pruned = prune(body, outputs);
    return { ...pruned, body: limitNesting(builder, pruned.body) };
  }

  /** The type that the variable at `site` is known to need so far. */
  typeAt(site: string): ValueType | undefined {
    return this.types.get(site);
  }

  /** Widens the type at `site` to hold `type` too, and returns it. */
  widen(site: string, type: ValueType): ValueType {
    const earlier = this.types.get(site);
    const joined = earlier ? join(earlier, type) : type;
    this.types.set(site, joined);
    return joined;
  }

  /** Whether `inUse`, which code was emitted for, holds `type` too. If not, a next pass has `site` widened. */
  holds(site: string, inUse: ValueType, type: ValueType): boolean {
    const same = formatType(this.widen(site, type)) === formatType(inUse);
    if (!same) this.#learnt = true;
    return same;
  }

  /** The dtype that values of a type are computed in. Weak ones take 32 bits, unless the program needs them in 64. */
  carrier(type: NumberType): DType {
    if (!isWeak(type)) return type;
    const bits = this.wide.has(type) ? 64 : 32;
    return type === 'weakInt' ? `int${bits}` : `float${bits}`;
  }

  /** Asks for a weak type to be computed in 64 bits. */
  wantWide(type: WeakType): void {
    this.#wanted.add(type);
  }

  /** The parameter that holds `value`, passed through `convert`. Uses with the same `purpose` share one. */
  parameter(value: Known, purpose: string, type: Machine, convert: (value: Scalar) => Scalar): Term {
    const terms = this.#terms.get(value) ?? new Map<string, Term>();
    this.#terms.set(value, terms);
    if (!terms.has(purpose)) {
      terms.set(purpose, { kind: 'parameter', type, index: this.parameters.length });
      this.parameters.push({ type, evaluate: (call) => convert(value.evaluate(call)) });
    }
    return terms.get(purpose)!;
  }
}
