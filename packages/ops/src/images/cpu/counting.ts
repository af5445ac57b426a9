// Each task counts a stretch of the values into a table of its own, and the tables are then summed.
import type { KernelContext, Tensor } from '@opyard/core';
import { EACH_LANE, add, addressOf, atLeast, lane, laneNumbers, load, min, mul, op, prepare } from '@opyard/cpu';
import { shuffle, sub } from '@opyard/cpu';
import type { Arg, Expr, FunctionBuilder, Local } from '@opyard/cpu';
import { Sum } from '../../reduction/functions.js';
import { countingKernels } from '../counting.js';
import { comparedAs } from '../histogram.js';
import { inDType } from '../image.js';
import { VECTOR } from './vectors.js';

const MOST_TABLES = 64;
/** A stretch has at least this many values for each bin, which pays for clearing and summing its table. */
const VALUES_PER_BIN = 16;

const inLanes = (fn: FunctionBuilder, word: string) => fn.word(word, 'v128.load32_splat');

/** The addresses of four bins in an array of words. */
function cellsOf(fn: FunctionBuilder, array: Expr, bins: Expr): Local[] {
  const offsets = fn.let(op('i32x4.shl', bins, 2));
  return EACH_LANE.map((i) => fn.let(add(array, lane('i32x4.extract_lane', i, offsets))));
}

/** The lower and the upper edges of four bins. */
function edgesOf(fn: FunctionBuilder, bins: Expr): [Expr, Expr] {
  const [a, b, c, d] = cellsOf(fn, fn.word('edges'), bins) as [Local, Local, Local, Local];
  const pairs = (one: Expr, other: Expr) =>
    fn.let(load('v128.load64_lane', other, 0, [load('v128.load64_zero', one), 1]));
  const [front, back] = [pairs(a, b), pairs(c, d)];
  return [shuffle(front, back, [0, 2, 4, 6]), shuffle(front, back, [1, 3, 5, 7])];
}

/** The bins of four float32 values, as `binsOf` finds them: a product nearly always gives them, but the edges decide. */
function binsBetween(fn: FunctionBuilder, values: Local): Expr {
  const limit = (name: string, edge: Arg) =>
    fn.hoist(name, () => load('v128.load32_splat', add(fn.word('edges'), mul(edge, 4))));
  const [low, high, last] = [limit('low', 0), limit('high', fn.word('bins')), inLanes(fn, 'last')];
  const scale = fn.hoist('scale', () =>
    op('f32x4.div', op('f32x4.convert_i32x4_s', inLanes(fn, 'bins')), op('f32x4.sub', high, low)),
  );
  const inside = fn.let(op('v128.and', op('f32x4.ge', values, low), op('f32x4.le', values, high)));
  const place = op('f32x4.mul', op('f32x4.sub', values, low), scale);
  const bins = fn.let(op('i32x4.min_u', op('i32x4.trunc_sat_f32x4_s', place), last));

  const [lower, upper] = edgesOf(fn, bins);
  const isEarly = op('v128.andnot', op('f32x4.ge', values, upper), op('i32x4.eq', bins, last));
  fn.if(op('v128.any_true', op('v128.and', inside, op('v128.or', op('f32x4.lt', values, lower), isEarly))), () => {
    fn.set(bins, op('i32x4.splat', 0));
    const step = fn.let(fn.word('firstStep'));
    fn.repeat(() => {
      const next = fn.let(op('i32x4.min_u', op('i32x4.add', bins, op('i32x4.splat', step)), last));
      fn.set(bins, op('v128.bitselect', next, bins, op('f32x4.ge', values, edgesOf(fn, next)[0])));
      fn.set(step, op('i32.shr_u', step, 1));
      return step;
    });
  });
  return op('v128.bitselect', bins, inLanes(fn, 'bins'), inside);
}

/** Whatever is not to be counted goes to a spare bin after the last. */
function emitTally(fn: FunctionBuilder): void {
  const spare = inLanes(fn, 'bins');
  fn.for(fn.from, fn.to, 1, (task) => {
    const table = fn.let(add(fn.word('tables'), mul(mul(task, add(fn.word('bins'), 1)), 4)));
    const first = fn.let(mul(task, fn.word('stretch')));
    const address = fn.let(add(fn.word('values'), mul(first, 4)));
    const rest = fn.let(min(fn.word('stretch'), sub(fn.word('size'), first)));
    function count(masked: (bins: Expr) => Expr): void {
      const values = fn.let(load('v128.load', address));
      const bins = binsBetween(fn, values);
      for (const cell of cellsOf(fn, table, masked(bins))) fn.store('i32.store', cell, add(load('i32.load', cell), 1));
    }
    fn.while(atLeast(rest, 4), () => {
      count((bins) => bins);
      fn.increment(address, VECTOR);
      fn.increment(rest, -4);
    });
    const isValue = op('i32x4.lt_u', laneNumbers(fn), op('i32x4.splat', rest));
    fn.if(rest, () => count((bins) => op('v128.bitselect', bins, spare, isValue)));
  });
}

/** Counts float32 values between `edges`. */
function tally(values: Tensor, edges: Tensor, counts: Tensor, context: KernelContext<object, unknown>): void {
  const [size, bins] = [values.size, counts.size];
  const stretch = Math.min(size, Math.max(VALUES_PER_BIN * bins, Math.ceil(size / MOST_TABLES)));
  const tables = context.empty([Math.ceil(size / stretch), bins + 1], 'uint32');
  const run = prepare(context.device, {
    addresses: ['values', 'tables', 'edges'],
    words: { size, stretch, bins, last: bins - 1, firstStep: 2 ** Math.floor(Math.log2(bins)) },
    tasks: tables.shape[0]!,
    work: 8 * size,
    emit: emitTally,
  });
  run(addressOf(values), addressOf(tables), addressOf(edges));
  context.calc(Sum, [tables.slice(null, [0, bins])], [counts], { axis: 0, dtype: 'int64' });
}

/** Histogram and OtsuThreshold, with the search for a bin and its count in one pass. */
export const histogramKernels = countingKernels('cpu', {
  name: 'one-pass',
  accepts: (dtype) => comparedAs(dtype) === 'float32' || 'float32 does not hold its values',
  count: (x, edges, counts, context) => tally(inDType(x, 'float32', context.call), edges, counts, context),
});
