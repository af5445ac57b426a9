// The steps of Label. They work on runs, the unbroken stretches of foreground in a row, numbered in raster order.
// `firsts` holds each row's first run, `edges` each run's start and end, and `parents` a run that is no later.
import { add, atLeast, less, load, min, mul, op, select, sub } from '@opyard/cpu';
import type { Arg, Expr, FunctionBuilder, Local } from '@opyard/cpu';
import type { EarlierRow } from '../label.js';

const LANES = 16;

const and = (a: Arg, b: Arg) => op('i32.and', a, b);
const item = (fn: FunctionBuilder, array: string, index: Arg) => add(fn.word(array), op('i32.shl', index, 2));
const read = (fn: FunctionBuilder, array: string, index: Arg) => load('i32.load', item(fn, array, index));
const edge = (fn: FunctionBuilder, run: Expr, side: 0 | 1) =>
  load('i32.load', add(fn.word('edges'), op('i32.shl', run, 3)), 4 * side);

/** Emits a walk along a row of the mask. `body` gets a bit for each of 16 pixels that differs from the one before. */
function eachChange(fn: FunctionBuilder, row: Expr, body: (changes: Local, x: Expr) => void): void {
  const width = fn.word('width');
  const start = fn.let(add(fn.word('mask'), mul(row, width)));
  const previous = fn.let(0);
  // One place past the row counts as background, which ends its last run.
  fn.for(0, add(width, 1), LANES, (x) => {
    const set = op('i8x16.bitmask', op('i8x16.ne', load('v128.load', add(start, x)), op('i8x16.splat', 0)));
    const bits = fn.let(and(set, sub(op('i32.shl', 1, min(sub(width, x), LANES)), 1)));
    body(fn.let(and(op('i32.xor', bits, add(add(bits, bits), previous)), 2 ** LANES - 1)), x);
    fn.set(previous, op('i32.shr_u', bits, LANES - 1));
  });
}

/** Leaves each row's number of runs in the next row's place in `firsts`. */
export function countRuns(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (row) => {
    const count = fn.let(0);
    eachChange(fn, row, (changes) => fn.increment(count, op('i32.popcnt', changes)));
    fn.store('i32.store', item(fn, 'firsts', row), op('i32.shr_u', count, 1), 4);
  });
}

/** Writes every run's edges, and makes it its own parent. */
export function listRuns(fn: FunctionBuilder): void {
  const first = fn.let(read(fn, 'firsts', fn.from));
  const cursor = fn.let(item(fn, 'edges', add(first, first)));
  fn.for(fn.from, fn.to, 1, (row) =>
    eachChange(fn, row, (changes, x) =>
      fn.while(changes, () => {
        fn.store('i32.store', cursor, add(x, op('i32.ctz', changes)));
        fn.increment(cursor, 4);
        fn.set(changes, and(changes, sub(changes, 1)));
      }),
    ),
  );
  fn.for(first, read(fn, 'firsts', fn.to), 1, (run) => fn.store('i32.store', item(fn, 'parents', run), run));
}

/** Emits the search for a run's root, which halves the path on its way. */
function rootOf(fn: FunctionBuilder, run: Expr): Local {
  const node = fn.let(read(fn, 'parents', run));
  fn.while(op('i32.ne', node, read(fn, 'parents', node)), () => {
    const above = fn.let(read(fn, 'parents', read(fn, 'parents', node)));
    fn.store('i32.store', item(fn, 'parents', node), above);
    fn.set(node, above);
  });
  return node;
}

/** Emits one walk along the runs of two rows, which unites those that touch. */
function joinRows(fn: FunctionBuilder, row: Expr, other: Expr, reach: number): void {
  const [a, b] = [fn.let(read(fn, 'firsts', row)), fn.let(read(fn, 'firsts', other))];
  const [endA, endB] = [fn.let(read(fn, 'firsts', add(row, 1))), fn.let(read(fn, 'firsts', add(other, 1)))];
  fn.while(and(less(a, endA), less(b, endB)), () => {
    const [rightA, rightB] = [fn.let(edge(fn, a, 1)), fn.let(edge(fn, b, 1))];
    fn.if(and(less(edge(fn, a, 0), add(rightB, reach)), less(edge(fn, b, 0), add(rightA, reach))), () => {
      const [rootA, rootB] = [rootOf(fn, a), rootOf(fn, b)];
      fn.store('i32.store', item(fn, 'parents', select(less(rootA, rootB), rootB, rootA)), min(rootA, rootB));
    });
    fn.increment(a, atLeast(rightB, rightA));
    fn.increment(b, atLeast(rightA, rightB));
  });
}

/** Unites runs inside each slab of rows, so that threads share nothing; or, at the `seams`, with those before it. */
export function joinRuns(
  fn: FunctionBuilder,
  { neighbours, seams }: { neighbours: readonly EarlierRow[]; seams: boolean },
): void {
  const height = fn.word('height');
  fn.for(seams ? 1 : fn.from, seams ? fn.word('slabs') : fn.to, 1, (slab) => {
    const top = fn.let(mul(slab, fn.word('slabRows')));
    fn.for(top, min(add(top, fn.word(seams ? 'seamRows' : 'slabRows')), fn.word('rows')), 1, (row) => {
      const y = fn.let(op('i32.rem_u', row, height));
      for (const { dz, dy, wide } of neighbours) {
        const other = fn.let(add(add(row, dy), mul(height, dz)));
        const chosen = seams ? less(other, top) : op('i32.ge_s', other, top);
        fn.if(and(chosen, less(add(y, dy), height)), () => joinRows(fn, row, other, Number(wide)));
      }
    });
  });
}

/** Writes each row of `labels`, once `parents` holds each run's label. */
export function paintRuns(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (row) => {
    const start = fn.let(item(fn, 'labels', mul(row, fn.word('width'))));
    const [end, cursor] = [fn.let(add(start, op('i32.shl', fn.word('width'), 2))), fn.let(start)];
    // A vector may overshoot into what is painted next, but not into another row.
    function paint(label: Arg, x: Expr): void {
      const [until, labels] = [fn.let(add(start, op('i32.shl', x, 2))), fn.let(op('i32x4.splat', label))];
      fn.while(and(less(cursor, until), atLeast(sub(end, cursor), 16)), () => {
        fn.store('v128.store', cursor, labels);
        fn.increment(cursor, 16);
      });
      fn.for(cursor, until, 4, (address) => fn.store('i32.store', address, label));
      fn.set(cursor, until);
    }
    fn.for(read(fn, 'firsts', row), read(fn, 'firsts', add(row, 1)), 1, (run) => {
      paint(0, edge(fn, run, 0));
      paint(fn.let(read(fn, 'parents', run)), edge(fn, run, 1));
    });
    paint(0, fn.word('width'));
  });
}
