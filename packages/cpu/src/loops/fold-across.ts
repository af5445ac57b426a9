// Folds in which each lane has an output of its own. A few rows at a time are swept across the tile, so that memory is
// read in long runs, and between sweeps the accumulators wait in the thread's scratch.
import type { FoldLoop } from '@opyard/core';
import { add, load, min, op, sub, type Arg, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { advance, forked, type Cursor, type Span } from './cursor.js';
import { Folding, stepping } from './folding.js';
import type { Plan } from './plan.js';
import { FETCHED_RUNS, fetchRows, withStaged } from './staging.js';
import { alongRow, eachTile } from './tasks.js';

/** One vector of columns, with its accumulators. */
interface Strip {
  readonly span: Span;
  readonly running: Local[][];
}

/** A sweep of `rows` rows that are `gap` steps apart. `done` and `left` are zero for the first and for the last. */
interface Sweep {
  readonly rows: Expr;
  readonly gap: Arg;
  readonly done: Expr;
  readonly left: Expr;
}

const quotientUp = (a: Expr, b: Expr) => op('i32.div_u', add(a, sub(b, 1)), b);

export function emitFoldAcross(fn: FunctionBuilder, plan: Plan<FoldLoop>): void {
  const { loop, unroll } = plan;
  const axis = loop.shape.length - 1;
  const fold = new Folding(fn, loop);
  const vectorsOf = (strips: readonly Strip[]) => strips.flatMap(({ running }) => running.flat());
  /** Where the accumulators of the current strips wait. */
  const waiting = fn.local('i32');

  function save(strips: readonly Strip[]): void {
    vectorsOf(strips).forEach((local, i) => fn.store('v128.store', waiting, local, 16 * i));
  }

  function restore(strips: readonly Strip[]): void {
    vectorsOf(strips).forEach((local, i) => fn.set(local, load('v128.load', waiting, 16 * i)));
  }

  function reduce(columns: readonly Cursor[], strips: readonly Strip[], sweep: Sweep): void {
    const cursors = forked(stepping(columns, loop));
    const { few } = fold;
    const sums = strips.map(({ span }) => few.load(cursors, span));
    fn.for(1, sweep.rows, 1, () => {
      advance(cursors, 'step', sweep.gap);
      strips.forEach(({ span }, i) => fold.assign(sums[i]!, few.combine(sums[i]!, few.load(cursors, span))));
    });
    strips.forEach(({ running }, i) => fold.assign(running, few.finish(sums[i]!)));
    fn.if(sweep.done, () => {
      const earlier = strips.map(({ span }) => ({ span, running: fold.variable() }));
      restore(earlier);
      strips.forEach(({ running }, i) => fold.assign(running, fold.combine(earlier[i]!.running, running)));
    });
    fn.if(
      sweep.left,
      () => save(strips),
      () => strips.forEach(({ span, running }) => fold.store(columns, running, span)),
    );
  }

  function scan(columns: readonly Cursor[], strips: readonly Strip[], sweep: Sweep): void {
    const cursors = forked(stepping(columns, loop));
    const started = fn.let(loop.identity ? 1 : op('i32.or', sweep.done, fold.start(columns)));
    fn.if(
      sweep.done,
      () => restore(strips),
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
    save(strips);
  }

  function sweepAcross(first: readonly Cursor[], width: Expr, sweep: Sweep): void {
    const columns = forked(first);
    fn.set(waiting, fn.scratch);
    alongRow(fn, columns, { axis, length: width, unroll }, (vectors, count) => {
      const strips = Array.from({ length: vectors }, (_, vector) => ({
        span: { axis, vector, count },
        running: fold.variable(),
      }));
      (loop.kind === 'reduce' ? reduce : scan)(columns, strips, sweep);
      fn.increment(waiting, 16 * vectorsOf(strips).length);
    });
  }

  /** Where order is free, a sweep takes rows from far apart: each then runs on through memory, as prefetchers like. */
  function scattered(first: readonly Cursor[], width: Expr, length: Expr): void {
    const gap = fn.let(quotientUp(length, fn.word('sweep')));
    fn.for(0, gap, 1, (done) => {
      const rows = fn.let(quotientUp(sub(length, done), gap));
      sweepAcross(first, width, { rows, gap, done, left: fn.let(sub(sub(gap, done), 1)) });
      advance(stepping(first, loop), 'step', 1);
    });
  }

  /** Runs `body` on each `most` of `length` rows in turn. */
  function inOrder(cursors: readonly Cursor[], length: Expr, most: Arg, body: (rows: Expr, done: Expr) => void): void {
    fn.for(0, length, most, (done) => {
      body(fn.let(min(most, sub(length, done))), done);
      advance(stepping(cursors, loop), 'step', most);
    });
  }

  eachTile(fn, plan, (first, lengths) => {
    const length = fn.let(fold.length(first));
    const across = { axis, length: lengths[axis]! };
    if (plan.strategy === 'scattered') return scattered(first, across.length, length);
    const sweepRows = (cursors: readonly Cursor[], rows: Expr, done: Expr) =>
      sweepAcross(cursors, across.length, { rows, gap: 1, done, left: fn.let(sub(sub(length, done), rows)) });
    inOrder(first, length, fn.word('sweep'), (rows, done) => {
      if (plan.staged.length === 0) return sweepRows(first, rows, done);
      withStaged(fn, plan, first, { down: { axis: 'step', length: rows }, across }, (cursors) =>
        inOrder(cursors, rows, FETCHED_RUNS / 2, (some, before) => {
          fetchRows(fn, plan, cursors, across, { axis: 'step', length: some });
          sweepRows(cursors, some, fn.let(add(done, before)));
        }),
      );
    });
  });
}
