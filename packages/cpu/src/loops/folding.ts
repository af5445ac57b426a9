import { bytesOf, operandsWith, type FoldLoop } from '@opyard/core';
import { min, sub, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import type { Cursor, Span } from './cursor.js';
import { pick, type Lanes } from './lanes.js';
import { RoutineEmitter } from './routine.js';

/** An accumulator in each of the four lanes: the lanes of each of its cells. */
export type Folded = readonly Lanes[];

/** The routines of a fold, as operations on accumulators. Where no span is given, all lanes hold one element. */
export class Folding {
  readonly #routines: RoutineEmitter;

  constructor(
    private readonly fn: FunctionBuilder,
    private readonly loop: FoldLoop,
  ) {
    this.#routines = new RoutineEmitter(fn);
  }

  /** Locals for an accumulator. */
  variable(): Local[][] {
    return this.loop.accumulator.map((cell) => Array.from({ length: bytesOf(cell) / 4 }, () => this.fn.local('v128')));
  }

  assign(variable: readonly Local[][], value: Folded): void {
    variable.forEach((locals, i) => locals.forEach((local, half) => this.fn.set(local, value[i]![half]!)));
  }

  /** Where the cursors' segment starts along the folded axis. */
  start(cursors: readonly Cursor[]): Expr {
    return operandsWith('start', cursors)[0]!.address;
  }

  /** How many elements the cursors' segment has. */
  length(cursors: readonly Cursor[]): Expr {
    return min(this.fn.word('segment'), sub(this.fn.word('length'), this.start(cursors)));
  }

  load(cursors: readonly Cursor[], span?: Span): Folded {
    return this.#routines.call(this.loop.load, read(operandsWith('input', cursors), span));
  }

  combine(earlier: Folded, later: Folded): Folded {
    return this.#routines.call(this.loop.combine, [...earlier, ...later]);
  }

  store(cursors: readonly Cursor[], value: Folded, span?: Span): void {
    const extras = this.loop.kind === 'reduce' ? read(operandsWith('carry', cursors), span) : [];
    const results = this.#routines.call(this.loop.store, [...value, ...extras]);
    operandsWith('output', cursors).forEach((cursor, i) =>
      span ? cursor.store(span, results[i]!) : cursor.storeOne(results[i]!),
    );
  }

  /** Gives a scan's running accumulator what comes before the segment, if anything does. */
  begin(cursors: readonly Cursor[], running: readonly Local[][], span?: Span): void {
    const carries = operandsWith('carry', cursors);
    if (this.loop.identity) this.assign(running, this.#routines.call(this.loop.identity, []));
    if (carries.length > 0) this.fn.if(this.start(cursors), () => this.assign(running, read(carries, span)));
  }

  /** Four of the eight lanes of two accumulators. */
  pick(a: Folded, b: Folded, lanes: readonly [number, number, number, number]): Folded {
    return a.map((cell, i) => pick(cell, b[i]!, lanes).map((each) => this.fn.let(each)));
  }
}

const read = (cursors: readonly Cursor[], span?: Span) =>
  cursors.map((cursor) => (span ? cursor.load(span) : cursor.loadOne()));

/** The cursors that move along the folded axis. */
export function stepping(cursors: readonly Cursor[], { kind }: FoldLoop): Cursor[] {
  return cursors.filter(({ role }) => role === 'input' || (role === 'output' && kind === 'scan'));
}
