import type { DType, Scalar } from '../dtype/table.js';
import { Builder, constant } from '../ir/builder.js';
import type { Machine, Term } from '../ir/ir.js';
import { limitNesting } from '../passes/nesting.js';
import { prune } from '../passes/prune.js';
import { simplify } from '../passes/simplify.js';
import type { CallValues, Known } from '../tree/known.js';
import type { Overflow } from '../tree/tree.js';
import { hostConversion } from './conversion.js';
import { machineOf } from './representation.js';

/** A value that the host supplies to a program for each call. */
export interface Parameter {
  readonly type: Machine;
  evaluate(call: CallValues): Scalar;
}

/** Thousands of different checks keep a shader compiler busy for minutes. Past this many, those of overflow are one. */
const MAX_MESSAGES = 512;

/** What the routines of one program share while they are being written. */
export class Unit {
  readonly builder = new Builder();
  readonly parameters: Parameter[] = [];
  readonly checks: string[] = [];
  readonly #terms = new Map<string, Term>();

  /** With `optimised` false, no pass runs, so that the IR can be seen as it was written. */
  constructor(private readonly optimised = true) {}

  /** A known value as a constant or a parameter of a dtype. */
  known(value: Known, dtype: DType, overflow: Overflow = 'fit'): Term {
    const [type, convert] = [machineOf(dtype), hostConversion(value, dtype, overflow)];
    if (value.literal !== undefined) return constant(type, convert(value.literal));
    const key = `${value.text} ${value.type} ${dtype} ${overflow}`;
    if (!this.#terms.has(key)) {
      this.#terms.set(key, { kind: 'parameter', type, index: this.parameters.length });
      this.parameters.push({ type, evaluate: (call) => convert(value.evaluate(call)) });
    }
    return this.#terms.get(key)!;
  }

  /** Fails the call with `message` unless the condition holds. */
  check(condition: Term, message: string): void {
    if (!this.checks.includes(message) && this.checks.length < MAX_MESSAGES) this.checks.push(message);
    this.builder.emit({
      op: 'check',
      condition,
      message: this.checks.includes(message) ? this.checks.indexOf(message) : MAX_MESSAGES - 1,
    });
  }

  /** The statements that `write` emits as the body of a routine, after the passes, with the registers that it reads. */
  routine(write: () => readonly Term[]): ReturnType<typeof prune> {
    const { builder } = this;
    const written = builder.within([], () => ({ outputs: write(), body: builder.block }));
    if (!this.optimised) return { ...prune(written.body, written.outputs), body: written.body };
    const { body, outputs } = simplify(builder, written.body, written.outputs);
    const pruned = prune(body, outputs);
    return { ...pruned, body: limitNesting(builder, pruned.body) };
  }
}
