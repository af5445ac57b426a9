// Folds in which each lane has an output of its own. A few rows at a time are swept across the tile, so that memory is
// read in long runs, and between sweeps the accumulators wait in the thread's scratch.
import type { FoldLoop } from '@opyard/core';
import { load, min, op, sub, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { advance, forked, type Cursor, type Span } from './cursor.js';
import { Folding, stepping } from './folding.js';
import type { Plan } from './plan.js';
import { alongRow, eachTile } from './tasks.js';

/** Rows a power of two apart share a set of the first-level cache, and a set holds at least this many lines. */
const ROWS_PER_SWEEP = 8;

/** One vector of columns, with its accumulators. */
interface Strip {
  readonly span: Span;
  readonly running: Local[][];
}

/** Where a sweep is. `done` and `left` count the rows before and after it. */
interface Sweep {
  readonly rows: Expr;
  readonly done: Expr;
  readonly left: Expr;
  readonly waiting: Local;
}

export function emitFoldAcross(fn: FunctionBuilder, plan: Plan<FoldLoop>): void {
  const { loop, unroll } = plan;
  const axis = loop.shape.length - 1;
  const fold = new Folding(fn, loop);
  const vectorsOf = (strips: readonly Strip[]) => strips.flatMap(({ running }) => running.flat());

  function save(strips: readonly Strip[], { waiting }: Sweep): void {
    vectorsOf(strips).forEach((local, i) => fn.store('v128.store', waiting, local, 16 * i));
  }

  function restore(strips: readonly Strip[], { waiting }: Sweep): void {
    vectorsOf(strips).forEach((local, i) => fn.set(local, load('v128.load', waiting, 16 * i)));
  }

  function reduce(columns: readonly Cursor[], strips: readonly Strip[], sweep: Sweep): void {
    const cursors = forked(stepping(columns, loop));
    for (const { span, running } of strips) fold.assign(running, fold.load(cursors, span));
    fn.for(1, sweep.rows, 1, () => {
      advance(cursors, 'step', 1);
      for (const { span, running } of strips) fold.assign(running, fold.combine(running, fold.load(cursors, span)));
    });
    fn.if(sweep.done, () => {
      const earlier = strips.map(({ span }) => ({ span, running: fold.variable() }));
      restore(earlier, sweep);
      strips.forEach(({ running }, i) => fold.assign(running, fold.combine(earlier[i]!.running, running)));
    });
    fn.if(
      sweep.left,
      () => save(strips, sweep),
      () => strips.forEach(({ span, running }) => fold.store(columns, running, span)),
    );
  }

  function scan(columns: readonly Cursor[], strips: readonly Strip[], sweep: Sweep): void {
    const cursors = forked(stepping(columns, loop));
    const started = fn.let(loop.identity ? 1 : op('i32.or', sweep.done, fold.start(columns)));
    fn.if(
      sweep.done,
      () => restore(strips, sweep),
      () => strips.forEach(({ span, running }) => fold.begin(columns, running, span)),
    );
    fn.for(0, sweep.rows, 1, () => {
      const elements = strips.map(({ span }) => fold.load(cursors, span));
      const store = () => strips.forEach(({ span, running }) => fold.store(cursors, running, span));
      if (loop.identity) store();
      fn.if(
        started,
        () => strips.forEach(({ running }, i) => fold.assign(running, fold.combine(running, elements[i]!))),
        () => strips.forEach(({ running }, i) => fold.assign(running, elements[i]!)),
      );
      if (!loop.identity) store();
      fn.set(started, 1);
      advance(cursors, 'step', 1);
    });
    save(strips, sweep);
  }

  eachTile(fn, plan, (first, lengths) => {
    const length = fn.let(fold.length(first));
    fn.for(0, length, ROWS_PER_SWEEP, (done) => {
      const rows = fn.let(min(ROWS_PER_SWEEP, sub(length, done)));
      const sweep = { rows, done, left: fn.let(sub(sub(length, done), rows)), waiting: fn.let(fn.scratch) };
      const columns = forked(first);
      alongRow(fn, columns, { axis, length: lengths[axis]!, unroll }, (vectors, count) => {
        const strips = Array.from({ length: vectors }, (_, vector) => ({
          span: { axis, vector, count },
          running: fold.variable(),
        }));
        (loop.kind === 'reduce' ? reduce : scan)(columns, strips, sweep);
        fn.increment(sweep.waiting, 16 * vectorsOf(strips).length);
      });
      advance(stepping(first, loop), 'step', ROWS_PER_SWEEP);
    });
  });
}
