// Folds in which each lane has an output of its own. A few rows at a time are swept across the tile, so that memory is
// read in long runs, and between sweeps the accumulators wait in the thread's scratch.
import type { FoldLoop } from '@opyard/core';
import { add, atLeast, less, load, min, op, sub, type Arg, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { advance, forked, type Cursor, type Span } from './cursor.js';
import { Folding, stepping, type Folded } from './folding.js';
import { narrowFold, type NarrowFold } from './narrow-fold.js';
import { ACCUMULATOR_SCRATCH, SCAN_BLOCK, type Plan } from './plan.js';
import { FETCHED_RUNS, fetchRows, withTransposed } from './transpose.js';
import { alongRow, eachTile, inSteps } from './tasks.js';

/** One vector of columns, with its accumulators. */
interface Strip {
  readonly span: Span;
  readonly running: Local[][];
  /** In a blocked scan, `running` holds only the present block, and this all before it. Otherwise it has no cells. */
  readonly base: Local[][];
}

/** A sweep of `rows` rows that are `gap` steps apart. `done` counts the sweeps before; `left` is zero for the last. */
interface Sweep {
  readonly rows: Expr;
  /** The number of the first of them in the segment. */
  readonly row: Expr;
  readonly gap: Arg;
  readonly done: Expr;
  readonly left: Expr;
}

/** So many sweeps have at most the 128 rows that a narrow fold may take. */
const NARROW_SWEEPS = 16;

const quotientUp = (a: Expr, b: Expr) => op('i32.div_u', add(a, sub(b, 1)), b);

/** Emits one loop of a fold whose lanes lie along the last axis. */
export function emitFoldAcross(fn: FunctionBuilder, plan: Plan<FoldLoop>): void {
  const { loop } = plan;
  const axis = loop.shape.length - 1;
  const fold = new Folding(fn, loop);
  const narrow = narrowFold(fn, loop, axis);
  const unroll = narrow ? 4 * narrow.perLine : plan.unroll;
  const vectorsOf = (strips: readonly Strip[]) => strips.flatMap(({ running, base }) => [...running, ...base].flat());
  /** Where the accumulators of the current strips wait. */
  const waiting = fn.local('i32');

  function save(vectors: readonly Local[], offset = 0): void {
    vectors.forEach((local, i) => fn.store('v128.store', waiting, local, offset + 16 * i));
  }

  const saved = (vectors: readonly Local[], offset = 0) =>
    vectors.map((_, i) => load('v128.load', waiting, offset + 16 * i));

  function restore(strips: readonly Strip[]): void {
    fold.assign([vectorsOf(strips)], [saved(vectorsOf(strips))]);
  }

  function laterRows(cursors: readonly Cursor[], sweep: Sweep, body: () => void): void {
    fn.for(1, sweep.rows, 1, () => {
      advance(cursors, 'step', sweep.gap);
      body();
    });
  }

  /** Combines the strips with what earlier sweeps left, and leaves them for the next, or stores them. */
  function settle(
    columns: readonly Cursor[],
    strips: readonly Strip[],
    { done, left }: Pick<Sweep, 'done' | 'left'>,
  ): void {
    fn.if(done, () => {
      const earlier = strips.map(({ span }) => ({ span, running: fold.variable(), base: [] }));
      restore(earlier);
      strips.forEach(({ running }, i) => fold.assign(running, fold.combine(earlier[i]!.running, running)));
    });
    fn.if(
      left,
      () => save(vectorsOf(strips)),
      () => strips.forEach(({ span, running }) => fold.store(columns, running, span)),
    );
  }

  /** Narrow partial results wait apart, and are widened only after many sweeps. */
  function reduceNarrow(by: NarrowFold, columns: readonly Cursor[], strips: readonly Strip[], sweep: Sweep): void {
    const cursors = forked(stepping(columns, loop));
    const row = () => strips.flatMap((_, i) => (i % 4 ? [] : by.load(cursors[0]!.address, i / 4)));
    const sums = row();
    laterRows(cursors, sweep, () => fold.assign([sums], [by.combine(sums, row())]));
    const turn = op('i32.rem_u', sweep.done, NARROW_SWEEPS);
    fn.if(turn, () => fold.assign([sums], [by.combine(saved(sums, ACCUMULATOR_SCRATCH), sums)]));
    fn.if(
      op('i32.and', less(turn, NARROW_SWEEPS - 1), less(0, sweep.left)),
      () => save(sums, ACCUMULATOR_SCRATCH),
      () => {
        by.widen(sums).forEach((lanes, i) => fold.assign(strips[i]!.running, [lanes]));
        settle(columns, strips, { ...sweep, done: sub(sweep.done, turn) });
      },
    );
  }

  function reduce(columns: readonly Cursor[], strips: readonly Strip[], sweep: Sweep): void {
    if (narrow && strips.length % 4 === 0) return reduceNarrow(narrow, columns, strips, sweep);
    const cursors = forked(stepping(columns, loop));
    for (const { span, running } of strips) fold.assign(running, fold.load(cursors, span));
    laterRows(cursors, sweep, () => {
      for (const { span, running } of strips) fold.assign(running, fold.combine(running, fold.load(cursors, span)));
    });
    settle(columns, strips, sweep);
  }

  function absorb(strips: readonly Strip[], elements: readonly Folded[], started: Local): void {
    fn.if(
      started,
      () => strips.forEach(({ running }, i) => fold.assign(running, fold.combine(running, elements[i]!))),
      () => strips.forEach(({ running }, i) => fold.assign(running, elements[i]!)),
    );
    fn.set(started, 1);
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
      absorb(strips, elements, started);
      if (!loop.identity) store();
      advance(cursors, 'step', 1);
    });
    save(vectorsOf(strips));
  }

  /** No sweep straddles two blocks: its length is a smaller power of two. */
  function scanInBlocks(columns: readonly Cursor[], strips: readonly Strip[], { rows, row, done }: Sweep): void {
    const cursors = forked(stepping(columns, loop));
    const preceded = loop.identity ? 1 : fold.start(columns);
    const started = fn.let(op('i32.and', row, SCAN_BLOCK - 1));
    /** Sets `into` to the fold of a strip's base and block, or to `only` while one of the two is empty. */
    const join = (both: Expr, only: 'base' | 'running', into: readonly Local[][][]) =>
      fn.if(
        both,
        () => strips.forEach(({ base, running }, i) => fold.assign(into[i]!, fold.combine(base, running))),
        () => strips.forEach((strip, i) => fold.assign(into[i]!, strip[only])),
      );
    const bases = strips.map(({ base }) => base);
    fn.if(
      done,
      () => {
        restore(strips);
        fn.if(op('i32.eqz', started), () => join(op('i32.or', preceded, less(SCAN_BLOCK, row)), 'running', bases));
      },
      () => strips.forEach(({ span, base }) => fold.begin(columns, base, span)),
    );
    const based = fn.let(op('i32.or', preceded, atLeast(row, SCAN_BLOCK)));
    const left = fn.let(rows);
    // Only the first row of a block, and the first block of an axis, have an empty base or block to look out for.
    fn.while(op('i32.and', less(0, left), op('i32.or', op('i32.eqz', started), op('i32.eqz', based))), () => {
      const elements = strips.map(({ span }) => fold.load(cursors, span));
      const results = strips.map(() => fold.variable());
      if (loop.identity) join(started, 'base', results);
      absorb(strips, elements, started);
      if (!loop.identity) join(based, 'running', results);
      strips.forEach(({ span }, i) => fold.store(cursors, results[i]!, span));
      advance(cursors, 'step', 1);
      fn.increment(left, -1);
    });
    inSteps(fn, cursors, { axis: 'step', remaining: left, step: 1 }, () => {
      const elements = strips.map(({ span }) => fold.load(cursors, span));
      const store = () =>
        strips.forEach(({ span, base, running }) => fold.store(cursors, fold.combine(base, running), span));
      if (loop.identity) store();
      strips.forEach(({ running }, i) => fold.assign(running, fold.combine(running, elements[i]!)));
      if (!loop.identity) store();
    });
    save(vectorsOf(strips));
  }

  function sweepAcross(first: readonly Cursor[], width: Expr, sweep: Sweep): void {
    const columns = forked(first);
    fn.set(waiting, fn.scratch);
    alongRow(fn, columns, { axis, length: width, unroll }, (vectors, count) => {
      const strips = Array.from({ length: vectors }, (_, vector) => ({
        span: { axis, vector, count },
        running: fold.variable(),
        base: plan.blocked ? fold.variable() : [],
      }));
      (loop.kind === 'reduce' ? reduce : plan.blocked ? scanInBlocks : scan)(columns, strips, sweep);
      fn.increment(waiting, 16 * vectorsOf(strips).length);
    });
  }

  /** Where order is free, a sweep takes rows from far apart: each then runs on through memory, as prefetchers like. */
  function scattered(first: readonly Cursor[], width: Expr, length: Expr): void {
    const gap = fn.let(quotientUp(length, fn.word('sweep')));
    fn.for(0, gap, 1, (done) => {
      const rows = fn.let(quotientUp(sub(length, done), gap));
      sweepAcross(first, width, { rows, row: done, gap, done, left: fn.let(sub(sub(gap, done), 1)) });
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
    const sweeps = fn.let(0);
    const sweepRows = (cursors: readonly Cursor[], rows: Expr, done: Expr) => {
      sweepAcross(cursors, across.length, {
        rows,
        row: done,
        gap: 1,
        done: sweeps,
        left: fn.let(sub(sub(length, done), rows)),
      });
      fn.increment(sweeps, 1);
    };
    inOrder(first, length, fn.word('sweep'), (rows, done) => {
      if (plan.viaScratch.length === 0) return sweepRows(first, rows, done);
      withTransposed(fn, plan, first, { down: { axis: 'step', length: rows }, across }, (cursors) =>
        inOrder(cursors, rows, FETCHED_RUNS / 2, (some, before) => {
          fetchRows(fn, plan, cursors, across, { axis: 'step', length: some });
          sweepRows(cursors, some, fn.let(add(done, before)));
        }),
      );
    });
  });
}
