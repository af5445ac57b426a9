// float16 weights are read too large by a gain. So each row of x is scaled down by a power of two that leaves room for its
// sums, and the results are scaled back. Only elements under 2^-94 of their row's greatest lose digits by that.
import type { Device } from '@opyard/core';
import { LANES, add, addressOf, load, mul, op, prepare, shuffle, splat, storeFirst, sub } from '@opyard/cpu';
import { less, laneNumbers, type Expr, type FunctionBuilder } from '@opyard/cpu';
import type { Floats, Multiply } from './product.js';
import { HALF_GAIN, VECTOR, words } from './weights.js';

/** A row's greatest element becomes about this, so that 2^29 products with the greatest weight stay finite. */
const GREATEST = 2 ** -32;

/** Emits a loop over a row of `from`, which also gives how many elements are left. */
function eachVector(fn: FunctionBuilder, row: Expr, body: (values: Expr, left: Expr, offset: Expr) => void): void {
  const length = fn.word('length');
  fn.for(0, length, LANES, (i) => {
    const offset = fn.let(mul(add(mul(row, length), i), 4));
    body(load('v128.load', add(fn.word('from'), offset)), fn.let(sub(length, i)), offset);
  });
}

/** Emits the copy of a row from `from` to `to`, times two factors whose product might be out of range. */
function scale(fn: FunctionBuilder, row: Expr, first: Expr, second: Expr): void {
  eachVector(fn, row, (values, left, offset) => {
    const [scaled, to] = [fn.let(op('f32x4.mul', op('f32x4.mul', values, first), second)), add(fn.word('to'), offset)];
    fn.if(
      less(left, LANES),
      () => storeFirst(fn, 'float32', [scaled], to, left),
      () => fn.store('v128.store', to, scaled),
    );
  });
}

const powerAt = (fn: FunctionBuilder, row: Expr) => add(fn.word('powers'), mul(row, VECTOR));

function emitShrinking(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (row) => {
    // From 2^-126 to 2^126, so that its inverse is a normal number too.
    const power = fn.let(splat(fn, 2 ** -126));
    eachVector(fn, row, (values, left) => {
      const isInside = op('i32x4.lt_s', laneNumbers(fn), op('i32x4.splat', left));
      const exponents = fn.let(op('v128.and', values, words(fn, 0x7f800000)));
      // An infinity would scale the rest to zeros, which make NaN of an infinite weight.
      const counts = op('v128.and', isInside, op('i32x4.lt_s', exponents, words(fn, 0x7f800000)));
      fn.set(power, op('i32x4.max_s', power, op('v128.and', exponents, counts)));
    });
    for (const lanes of [
      [2, 3, 0, 1],
      [1, 0, 3, 2],
    ])
      fn.set(power, op('i32x4.max_s', power, shuffle(power, power, lanes)));
    fn.set(power, op('i32x4.min_s', power, splat(fn, 2 ** 126)));
    fn.store('v128.store', powerAt(fn, row), power);
    scale(fn, row, fn.let(op('f32x4.div', splat(fn, 1), power)), splat(fn, GREATEST));
  });
}

function emitRestoring(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (row) =>
    scale(fn, row, splat(fn, 1 / (HALF_GAIN * GREATEST)), fn.let(load('v128.load', powerAt(fn, row)))),
  );
}

/** The true product, from one that reads its weights with the gain. */
export function withGain(device: Device, { rows, n, k }: Floats, multiply: Multiply): Multiply {
  const plan = (emit: typeof emitShrinking, length: number) =>
    prepare(device, { addresses: ['from', 'to', 'powers'], words: { length }, tasks: rows, work: rows * length, emit });
  const [shrink, restore] = [plan(emitShrinking, k), plan(emitRestoring, n)];
  return (x, weights, y, context) => {
    const [small, powers] = [context.empty(x.shape, 'float32'), addressOf(context.empty([rows, LANES], 'float32'))];
    shrink(addressOf(x), addressOf(small), powers);
    multiply(small, weights, y, context);
    restore(addressOf(y), addressOf(y), powers);
  };
}
