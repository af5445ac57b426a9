// Folds whose lanes hold neighbouring elements of the folded axis.
import { operandsWith, type FoldLoop } from '@opyard/core';
import { add, min, mul, op, sub, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../wasm/function-builder.js';
import { advance, forked, type Cursor } from './cursor.js';
import { Folding, stepping, type Folded } from './folding.js';
import { LANES, inLocals, type Lanes } from './lanes.js';
import { narrowFold } from './narrow-fold.js';
import { SCAN_BLOCK, type Plan } from './plan.js';
import { eachTile, inSteps } from './tasks.js';

/** Emits a loop that runs `body` on `step` more elements of a row, while it has as many. */
type Steps = (step: number, body: () => void) => void;

/** Combines `count` leaves, a power of two, in pairs and in order. */
function tree<Value>(
  count: number,
  leaf: (index: number) => Value,
  combine: (a: Value, b: Value) => Value,
  first = 0,
): Value {
  if (count === 1) return leaf(first);
  return combine(tree(count / 2, leaf, combine, first), tree(count / 2, leaf, combine, first + count / 2));
}

/** Emits one loop of a fold whose lanes lie along the folded axis. */
export function emitFoldAlong(fn: FunctionBuilder, plan: Plan<FoldLoop>): void {
  const { loop } = plan;
  const axis = loop.shape.length - 1;
  const fold = new Folding(fn, loop);
  const running = fold.variable();
  /** Whether `running` holds anything yet. No identity is needed to start from. */
  const started = fn.local('i32');

  const combine = (a: Folded, b: Folded) => fold.combine(a, b);

  function absorbInto(accumulator: Local[][], value: Folded): void {
    fn.if(
      started,
      () => fold.assign(accumulator, combine(accumulator, value)),
      () => fold.assign(accumulator, value),
    );
  }

  function absorb(value: Folded): void {
    absorbInto(running, value);
    fn.set(started, 1);
  }

  /** Combines each lane with its neighbour, so that two vectors become one and the order is kept. */
  const pairs = (a: Folded, b: Folded) => fold.combine(fold.pick(a, b, [0, 2, 4, 6]), fold.pick(a, b, [1, 3, 5, 7]));

  /** All four lanes combined, in every lane. */
  function total(value: Folded): Folded {
    const halves = pairs(value, value);
    return pairs(halves, halves);
  }

  /** The next `count` vectors of a row, combined. */
  function turn(cursors: readonly Cursor[], count: number, anyOrder: boolean): Folded {
    const vector = (index: number) => fold.load(cursors, { axis: 'step', vector: index });
    return anyOrder ? tree(count, vector, combine) : total(tree(count, vector, pairs));
  }

  function stepsOf(cursors: readonly Cursor[], length: Expr): Steps {
    const remaining = fn.let(length);
    return (step, body) => inSteps(fn, stepping(cursors, loop), { axis: 'step', remaining, step }, body);
  }

  /** Goes on from `running` if it has `started`. */
  function reduce(cursors: readonly Cursor[], steps: Steps): void {
    const narrow = narrowFold(fn, loop, 'step');
    const anyOrder = loop.commutative || narrow !== undefined;
    if (narrow) {
      const [input] = operandsWith('input', cursors) as [Cursor];
      const merge = (a: Lanes, b: Lanes) => narrow.combine(a, b);
      const pair = ({ address }: Cursor) => merge(narrow.load(address, 0), narrow.load(address, 1));
      for (const turns of [32, 4, 1]) {
        steps(32 * turns, () => {
          const [cursor, sums] = [input.fork('step'), inLocals(fn, pair(input))];
          fn.for(1, turns, 1, () => (cursor.advance('step', 32), fold.assign([sums], [merge(sums, pair(cursor))])));
          const groups = narrow.widen(sums);
          absorb(tree<Folded>(groups.length, (i) => [groups[i]!], combine));
        });
      }
    }
    for (const count of new Set([narrow ? 1 : plan.unroll, 1])) {
      steps(LANES * count, () => absorb(turn(cursors, count, anyOrder)));
    }
    if (anyOrder) fn.if(started, () => fold.assign(running, total(running)));
    steps(1, () => absorb(fold.load(cursors)));
    fold.store(cursors, running);
  }

  const lastLane = (value: Folded) => fold.pick(value, value, [3, 3, 3, 3]);

  /** The four prefixes of one of a row's next vectors. */
  function prefixes(cursors: readonly Cursor[], vector: number): Folded {
    const elements = fold.load(cursors, { axis: 'step', vector });
    const twos = fold.pick(elements, fold.combine(fold.pick(elements, elements, [0, 0, 2, 2]), elements), [0, 5, 2, 7]);
    return fold.pick(twos, fold.combine(fold.pick(twos, twos, [1, 1, 1, 1]), twos), [0, 1, 6, 7]);
  }

  /** Scans a block on its own, and stores each prefix after `running`, which has `started`. */
  function scanBlock(first: readonly Cursor[]): void {
    const cursors = forked(stepping(first, loop));
    const [within, whole] = [fold.variable(), fold.variable()];
    const store = (value: Folded, vector: number) => {
      const before = loop.identity && lastLane(whole);
      fold.assign(within, value);
      fold.assign(whole, combine(running, within));
      fold.store(cursors, before ? fold.pick(before, whole, [0, 4, 5, 6]) : whole, { axis: 'step', vector });
    };
    fold.assign(whole, running);
    store(prefixes(cursors, 0), 0);
    // The other 63 vectors.
    const vectors = plan.unroll > 1 ? 3 : 1;
    fn.for(LANES, SCAN_BLOCK, LANES * vectors, () => {
      for (let vector = 1; vector <= vectors; vector++)
        store(combine(lastLane(within), prefixes(cursors, vector)), vector);
      advance(cursors, 'step', LANES * vectors);
    });
    fold.assign(running, lastLane(whole));
  }

  function scanVector(cursors: readonly Cursor[]): void {
    const fours = prefixes(cursors, 0);
    const before = fold.pick(running, running, [0, 1, 2, 3]);
    absorb(fours);
    fold.store(cursors, loop.identity ? fold.pick(before, running, [0, 4, 5, 6]) : running, { axis: 'step' });
    fold.assign(running, lastLane(running));
  }

  function scan(cursors: readonly Cursor[]): void {
    const length = fn.let(fold.length(cursors));
    fold.begin(cursors, running);
    fn.set(started, loop.identity ? 1 : fold.start(cursors));
    if (plan.blocked && !loop.identity) {
      // Only a first segment has nothing before it, and that is longer than a block.
      fn.if(op('i32.eqz', started), () => {
        scanVector(cursors);
        advance(stepping(cursors, loop), 'step', LANES);
        fn.increment(length, -LANES);
      });
    }
    const steps = stepsOf(cursors, length);
    if (plan.blocked) steps(SCAN_BLOCK, () => scanBlock(cursors));
    steps(LANES, () => scanVector(cursors));
    steps(1, () => {
      const element = fold.load(cursors);
      if (loop.identity) fold.store(cursors, running);
      absorb(element);
      if (!loop.identity) fold.store(cursors, running);
    });
  }

  /** Takes a turn of each of several rows that lie far apart, while all have one. Then it finishes them one by one. */
  function reduceRowsAtOnce(points: readonly Cursor[], count: Expr, rowsAtOnce: number): void {
    const gap = fn.let(op('i32.div_u', add(count, rowsAtOnce - 1), rowsAtOnce));
    const step = LANES * plan.unroll;
    const heads = Array.from({ length: rowsAtOnce }, () => fold.variable());
    fn.for(0, gap, 1, (first) => {
      // A row past the last repeats it, and is not finished.
      const rows = heads.map((_, i) => forked(points, axis, min(add(first, mul(gap, i)), sub(count, 1))));
      const shortest = rows.map((row): Expr => fn.let(fold.length(row))).reduce(min);
      const done = fn.let(op('i32.and', shortest, -step));
      fn.set(started, 0);
      stepsOf(rows.flat(), done)(step, () => {
        rows.forEach((row, i) => absorbInto(heads[i]!, turn(row, plan.unroll, loop.commutative)));
        fn.set(started, 1);
      });
      fn.for(first, count, gap, (row) => {
        // The heads move up one place, so that the same code finishes each.
        heads.forEach((head, i) => fold.assign(heads[i - 1] ?? running, head));
        fn.set(started, done);
        const cursors = forked(points, axis, row);
        advance(stepping(cursors, loop), 'step', done);
        reduce(cursors, stepsOf(cursors, sub(fold.length(cursors), done)));
      });
    });
  }

  eachTile(fn, plan, (points, lengths) => {
    if (plan.rowsAtOnce) return reduceRowsAtOnce(points, lengths[axis]!, plan.rowsAtOnce);
    inSteps(fn, points, { axis, remaining: lengths[axis]!, step: 1 }, () => {
      const cursors = forked(points);
      fn.set(started, 0);
      if (loop.kind === 'scan') scan(cursors);
      else reduce(cursors, stepsOf(cursors, fold.length(cursors)));
    });
  });
}
