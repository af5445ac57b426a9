// Softmax along rows, a row at a time so that it stays in cache, and with one exp an element where the portable kernel has two.
import { kernel, normalizeAxis } from '@opyard/core';
import { add, addressOf, load, min, mul, op, prepare, shuffle, splat, sub, v128 } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Local } from '@opyard/cpu';
import { Softmax } from '../functions.js';

/** Shorter rows waste lanes, and longer ones are worth sharing among threads. */
const [SHORTEST, LONGEST] = [8, 2 ** 18];
const VECTOR = 16;
/** The bytes of a row that are summed apart, which keeps a long sum accurate. */
const BLOCK = 2048;

/** ln 2 in two parts, the first with so few bits that its product with any exponent is exact. */
const LN2_HIGH = 355 / 512;
const LN2_LOW = Math.LN2 - LN2_HIGH;
/** Adding this rounds to a whole number k, and leaves the exponent field of 2^(k + 32) in the low bits. */
const ROUNDER = 1.5 * 2 ** 23 + 127 + 32;
/** Taylor's series, from the highest power down to r^2. For |r| <= ln(2) / 2 the rest is under a tenth of an ULP. */
const SERIES = [5040, 720, 120, 24, 6, 2].map((factorial) => 1 / factorial);
/** The exp of anything less rounds to zero. */
const UNDERFLOW = -104;

/** 2^32 exp(x) for x <= 0. The factor cancels in the quotient, and keeps results that will be subnormal normal until then. */
function expOf(fn: FunctionBuilder, x: Local): Local {
  const times = (a: Expr, b: number) => op('f32x4.mul', a, splat(fn, b));
  const rounded = fn.let(op('f32x4.add', times(x, Math.LOG2E), splat(fn, ROUNDER)));
  const k = fn.let(op('f32x4.sub', rounded, splat(fn, ROUNDER)));
  const r = fn.let(op('f32x4.sub', op('f32x4.sub', x, times(k, LN2_HIGH)), times(k, LN2_LOW)));
  const square = fn.let(op('f32x4.mul', r, r));
  // Horner's rule in r^2, over pairs of terms: the loop waits on this chain, and that halves its length.
  const pairs = [0, 2, 4].map((i) => op('f32x4.add', times(r, SERIES[i]!), splat(fn, SERIES[i + 1]!)));
  const rest = [...pairs, r].reduce((sum, term) => op('f32x4.add', op('f32x4.mul', sum, square), term));
  const series = op('f32x4.add', rest, splat(fn, 1));
  const result = op('f32x4.mul', series, op('i32x4.shl', rounded, 23));
  return fn.let(op('v128.andnot', result, op('f32x4.lt', x, splat(fn, UNDERFLOW))));
}

/** Leaves the combination of all its lanes in each lane of `value`. */
function acrossLanes(fn: FunctionBuilder, name: 'f32x4.add' | 'f32x4.pmax', value: Local): void {
  fn.set(value, op(name, value, shuffle(value, value, [2, 3, 0, 1])));
  fn.set(value, op(name, value, shuffle(value, value, [1, 0, 3, 2])));
}

function emit(fn: FunctionBuilder): void {
  const bytes = fn.word('bytes');
  // A row is whole vectors up to `last`, and then one vector that ends with the row and may overlap the one before.
  const last = fn.let(sub(bytes, VECTOR));
  const overlap = op('i32x4.splat', op('i32.and', sub(0, bytes), VECTOR - 1));
  const repeated = fn.let(op('i32x4.lt_s', v128(Int32Array.of(0, 4, 8, 12)), overlap));

  fn.for(fn.from, fn.to, 1, (row) => {
    const [x, y] = ['x', 'y'].map((name) => fn.let(add(fn.word(name), mul(row, bytes)))) as [Local, Local];
    const at = (start: Local, offset: Expr) => load('v128.load', add(start, offset));

    // pmax may pass over a NaN, but its exp still spoils the sum.
    const top = fn.let(at(x, last));
    fn.for(0, last, VECTOR, (offset) => fn.set(top, op('f32x4.pmax', top, at(x, offset))));
    acrossLanes(fn, 'f32x4.pmax', top);

    const expAt = (offset: Expr) => expOf(fn, fn.let(op('f32x4.sub', at(x, offset), top)));
    const end = expAt(last);
    const total = fn.let(op('v128.andnot', end, repeated));
    fn.for(0, last, BLOCK, (block) => {
      const sum = fn.let(splat(fn, 0));
      fn.for(block, min(add(block, BLOCK), last), VECTOR, (offset) => {
        const value = expAt(offset);
        fn.store('v128.store', add(y, offset), value);
        fn.set(sum, op('f32x4.add', sum, value));
      });
      fn.set(total, op('f32x4.add', total, sum));
    });
    acrossLanes(fn, 'f32x4.add', total);

    const share = fn.let(op('f32x4.div', splat(fn, 1), total));
    fn.for(0, last, VECTOR, (offset) => fn.store('v128.store', add(y, offset), op('f32x4.mul', at(y, offset), share)));
    fn.store('v128.store', add(y, last), op('f32x4.mul', end, share));
  });
}

/** Softmax along the last axis, in float32. */
export const softmaxKernel = kernel(Softmax, 'cpu', {
  name: 'wasm',
  handles: { wholeOutput: true },
  accepts([{ dtype, shape }], { axis }) {
    if (dtype !== 'float32' || normalizeAxis(axis, shape.length) !== shape.length - 1)
      return 'it needs the last axis of float32';
    return (shape.at(-1)! >= SHORTEST && shape.at(-1)! <= LONGEST) || `it needs rows of ${SHORTEST} to ${LONGEST}`;
  },
  plan(inputs, _, { device }) {
    const { shape, size } = inputs.at(0);
    const length = shape.at(-1)!;
    const launch = {
      addresses: ['x', 'y'],
      words: { bytes: 4 * length },
      tasks: size / length,
      work: 24 * size,
      emit,
    };
    return prepare(device, launch);
  },
  calc(inputs, outputs, { plan }) {
    if (outputs.at(0).size > 0) plan(addressOf(inputs.at(0).tensor), addressOf(outputs.at(0).tensor));
  },
});
