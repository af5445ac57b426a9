// A few rows times float weights [k, n] that are dense across the depth. Each line of them is added to every row's sums.
import { bytesOf, type Device } from '@opyard/core';
import {
  LANES,
  add,
  addressOf,
  inLocals,
  less,
  load,
  min,
  mul,
  multiplyAdd,
  op,
  prepare,
  roundUp,
  sub,
} from '@opyard/cpu';
import type { Arg, FunctionBuilder } from '@opyard/cpu';
import { Sum } from '../../../reduction/functions.js';
import type { Stored } from '../../thin.js';
import type { Floats, Multiply } from './product.js';
import { VECTOR, eachStep, upTo } from './weights.js';

/** How many lines are added at a time, and how many columns of them. */
const [LINES, COLUMNS] = [4, 8];
/** A task takes this many lines. Its sums are its own, which keeps them accurate and lets threads share the depth. */
const DEPTH = 256;
/** The most sums that a task has. They stay in the nearest caches. */
const SUMS = 2 ** 14;

function emit(fn: FunctionBuilder, { stored, rows }: { stored: Stored; rows: number }): void {
  const [bytes, k, span] = [bytesOf(stored), fn.word('k'), fn.word('span')];
  fn.for(fn.from, fn.to, 1, (task) => {
    const [part, piece] = fn.unravel(task, [0, fn.word('pieces')]);
    const column = fn.let(mul(piece!, span));
    const to = fn.let(mul(min(span, sub(fn.word('n'), column)), bytes));
    const first = fn.let(add(fn.word('sums'), add(mul(mul(part!, rows), fn.word('pitch')), mul(column, 4))));
    const depth = fn.let(mul(part!, DEPTH));
    const end = fn.let(min(add(depth, DEPTH), k));

    function addLines(count: number, apart: Arg): void {
      const depths = upTo(count).map((i) => fn.let(add(depth, mul(apart, i))));
      const lines = upTo(count).map((i) =>
        fn.let(add(fn.word('w'), add(mul(depths[i]!, fn.word('stride')), mul(column, bytes)))),
      );
      for (const row of upTo(rows)) {
        const x = fn.let(add(fn.word('x'), mul(k, 4 * row)));
        for (const i of upTo(count))
          fn.store(
            'v128.store',
            fn.scratch,
            load('v128.load32_splat', add(x, mul(depths[i]!, 4))),
            (row * count + i) * VECTOR,
          );
      }
      const sums = fn.let(first);
      eachStep(fn, { stored, lines, from: 0, to, step: COLUMNS * bytes }, (weights) => {
        const address = fn.let(sums);
        for (const row of upTo(rows)) {
          const factors = inLocals(
            fn,
            upTo(count).map((i) => load('v128.load', fn.scratch, (row * count + i) * VECTOR)),
          );
          for (const v of upTo(COLUMNS / LANES)) {
            const sum = factors.reduce(
              (old, x, i) => multiplyAdd('f32x4', weights[i]![v]!, x, old),
              load('v128.load', address, v * VECTOR),
            );
            fn.store('v128.store', address, sum, v * VECTOR);
          }
          fn.increment(address, fn.word('pitch'));
        }
        fn.increment(sums, 4 * COLUMNS);
      });
      fn.increment(depth, 1);
    }
    // The lines are far apart, so that each runs on into one of the next four.
    const apart = fn.let(op('i32.div_u', sub(end, depth), LINES));
    fn.while(less(depth, fn.let(add(depth, apart))), () => addLines(LINES, apart));
    fn.increment(depth, mul(apart, LINES - 1));
    fn.while(less(depth, end), () => addLines(1, 0));
  });
}

/** Compiles the product. */
export function planAcross(device: Device, { stored, rows, n, k, stride }: Floats): Multiply {
  const [parts, pieces] = [Math.ceil(k / DEPTH), Math.ceil((rows * n) / SUMS)];
  // An odd number of cache lines spreads the rows over the cache's sets.
  const [span, pitch] = [roundUp(Math.ceil(n / pieces), 16), roundUp(n, 32) + 16];
  const run = prepare(device, {
    addresses: ['x', 'w', 'sums'],
    words: { n, k, span, pieces: Math.ceil(n / span), pitch: 4 * pitch, stride: stride * bytesOf(stored) },
    tasks: parts * Math.ceil(n / span),
    work: (1 + rows) * n * k,
    emit,
    variant: { stored, rows },
  });
  return (x, [w], y, { empty, calc }) => {
    const sums = empty([parts, rows, pitch], 'float32');
    run(addressOf(x), addressOf(w!), addressOf(sums));
    calc(Sum, [sums.slice(null, null, [0, n])], [y], { axis: 0 });
  };
}
