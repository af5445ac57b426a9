import type { DType, Scalar } from '../dtype/table.js';
import { Builder, constant } from '../ir/builder.js';
import type { Block, Machine, Term } from '../ir/ir.js';
import { limitNesting } from '../passes/nesting.js';
import { prune } from '../passes/prune.js';
import { simplify } from '../passes/simplify.js';
import type { CallValues, Known } from '../tree/known.js';
import type { Overflow } from '../tree/tree.js';
import { hostConversion, type Parts } from './conversion.js';
import { wordsOf, type Report } from './reports.js';
import { machineOf } from './representation.js';

/** A value that the host supplies to a program for each call. */
export interface Parameter {
  readonly type: Machine;
  evaluate(call: CallValues): Scalar;
}

/** Thousands of different checks keep a shader compiler busy for minutes. Past this many, those of overflow are one. */
const MAX_MESSAGES = 512;

/** How a program is written. */
export interface UnitOptions {
  /** No pass runs, so that the IR can be seen as it was written. */
  readonly unoptimised?: boolean;
  /** float32 arithmetic is loose, and uses the hardware's functions. */
  readonly fast?: boolean;
  /** It is for a device that takes subnormal float32 numbers for zero. */
  readonly gpu?: boolean;
  /** The device takes `report` statements. */
  readonly reports?: boolean;
  /** The most statements that it may have. */
  readonly statements?: number;
}

/** What the routines of one program share while they are being written. */
export class Unit {
  readonly builder: Builder;
  readonly parameters: Parameter[] = [];
  readonly checks: string[] = [];
  readonly reports: Report[] = [];
  readonly #terms = new Map<string, Term>();

  constructor(readonly options: UnitOptions = {}) {
    this.builder = new Builder(options.statements);
  }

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

  /** Reports some numbers if the condition holds, on a device that can. */
  report(report: Report, condition: Term, values: readonly Parts[]): void {
    if (!this.options.reports) return;
    const known = this.reports.findIndex((each) => JSON.stringify(each) === JSON.stringify(report));
    const message = known < 0 ? this.reports.push(report) - 1 : known;
    this.builder.emit({
      op: 'report',
      prints: report.kind === 'print',
      condition,
      message,
      args: wordsOf(this.builder, values),
    });
  }

  /** The statements that `write` emits as the body of a routine, after the passes, with the registers that it reads. */
  routine(write: () => readonly Term[]): ReturnType<typeof prune> {
    const body: Block = [];
    return this.finished(body, this.builder.within(body, write));
  }

  /** The same for statements that have been written. Nothing stores to `constantArrays`. */
  finished(written: Block, results: readonly Term[], constantArrays?: ReadonlySet<number>): ReturnType<typeof prune> {
    const { builder } = this;
    builder.origin = undefined;
    if (this.options.unoptimised) return { ...prune(written, results), body: written };
    const { body, outputs } = simplify(builder, written, results, constantArrays);
    const pruned = prune(body, outputs);
    return { ...pruned, body: limitNesting(builder, pruned.body) };
  }
}
