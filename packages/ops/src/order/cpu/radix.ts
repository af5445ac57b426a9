// The steps of a stable least-significant-digit radix sort, each over one run of elements.
import { add, lane, load, min, mul, op, select, sub, v128, type Arg, type Expr, type Local } from '@opyard/cpu';
import type { Keys } from './keys.js';

/** More buckets than this cost more in cache misses than the round that they save. */
export const MAX_DIGIT_BITS = 11;
/** The digits of this many elements are worked out with SIMD before the scalar loop that uses them. */
const CHUNK = 512;
/** Where the digits of a chunk lie in the thread's scratch memory: there is room for a vector before them. */
const DIGITS = 16;
/** The scratch memory from here on is free. */
export const FREE_SCRATCH = 8192;

/** The digit of a round: `bits` bits of `key - least`, from bit `shift` up. */
export interface Digit {
  readonly least: Expr;
  readonly shift: Expr;
  readonly bits: Expr;
}

/** Consecutive elements: the address of the first, and their number. */
export interface Run {
  readonly values: Expr;
  readonly count: Expr;
}

/** The least and the greatest key of a run, and the bits in which any key differs from `reference`. */
export function survey(keys: Keys, { values, count }: Run, reference: Expr): [Local, Local, Local] {
  const { fn } = keys;
  const first = fn.local('v128');
  keys.each(reference, fn.let(keys.lanes), (vector) =>
    fn.set(first, op(keys.vector('splat'), lane(keys.vector('extract_lane'), 0, vector))),
  );
  const [least, greatest, differing] = [fn.let(first), fn.let(first), fn.let(v128(new Uint8Array(16)))];
  const extreme = (which: 'min' | 'max', a: Expr, b: Expr) =>
    keys.keyBytes === 4
      ? op(`i32x4.${which}_s`, a, b)
      : op('v128.bitselect', a, b, op(which === 'min' ? 'i64x2.lt_s' : 'i64x2.gt_s', a, b));
  keys.each(values, count, (vector) => {
    fn.set(least, extreme('min', least, vector));
    fn.set(greatest, extreme('max', greatest, vector));
    fn.set(differing, op('v128.or', differing, op('v128.xor', vector, first)));
  });
  const across = (vector: Expr, combine: (a: Expr, b: Expr) => Expr) =>
    Array.from({ length: keys.lanes }, (_, i) => fn.let(lane(keys.vector('extract_lane'), i, vector))).reduce((a, b) =>
      fn.let(combine(a, b)),
    );
  return [
    across(least, (a, b) => select(op(keys.scalar('lt_s'), a, b), a, b)),
    across(greatest, (a, b) => select(op(keys.scalar('gt_s'), a, b), a, b)),
    across(differing, (a, b) => op(keys.scalar('or'), a, b)),
  ];
}

/** Emits a loop over a run. `body` gets each element's place in the run, and the address of its digit's counter. */
function eachCounter(keys: Keys, run: Run, digit: Digit, counters: Expr, body: (i: Expr, counter: Expr) => void): void {
  const { fn, keyBytes } = keys;
  const least = fn.let(op(keys.vector('splat'), digit.least));
  // Only the low 32 bits of a 64-bit lane are read back.
  const mask = fn.let(op('i32x4.splat', sub(op('i32.shl', 1, digit.bits), 1)));
  const base = fn.let(op('i32x4.splat', counters));
  fn.for(0, run.count, CHUNK, (start) => {
    const count = fn.let(min(CHUNK, sub(run.count, start)));
    keys.each(fn.let(keys.at(run.values, start)), count, (vector, i) => {
      const digits = op('v128.and', op(keys.vector('shr_u'), op(keys.vector('sub'), vector, least), digit.shift), mask);
      fn.store(
        'v128.store',
        add(fn.scratch, mul(i, keyBytes)),
        op('i32x4.add', op('i32x4.shl', digits, 2), base),
        DIGITS,
      );
    });
    const next = fn.let(fn.scratch);
    fn.for(start, add(start, count), 1, (i) => {
      body(i, fn.let(load('i32.load', next, DIGITS)));
      fn.increment(next, keyBytes);
    });
  });
}

/** Sets each of `counters` to how many elements of a run have its digit. */
export function countDigits(keys: Keys, run: Run, digit: Digit, counters: Expr): void {
  const { fn } = keys;
  fn.for(counters, add(counters, op('i32.shl', 4, digit.bits)), 16, (at) =>
    fn.store('v128.store', at, v128(new Uint8Array(16))),
  );
  eachCounter(keys, run, digit, counters, (_, at) => fn.store('i32.store', at, add(load('i32.load', at), 1)));
}

/** Where a round of an ArgSort finds the int32 index of each element, and puts it. */
export interface Indices {
  /** 0 in the first round, where the elements have the indices from `first` on. */
  readonly from: Expr;
  readonly first: Arg;
  readonly to: Expr;
  /** True in the last round, which writes the indices as int64 and leaves the elements behind. */
  readonly last: Expr;
}

/** Moves each element of a run to the place in `to` that its digit's counter holds, and steps that counter. */
export function distribute(keys: Keys, run: Run, digit: Digit, counters: Expr, to: Expr, indices?: Indices): void {
  const { fn } = keys;
  const loop = (move: (i: Expr, place: Expr) => void) =>
    eachCounter(keys, run, digit, counters, (i, counter) => {
      const place = fn.let(load('i32.load', counter));
      fn.store('i32.store', counter, add(place, 1));
      move(i, place);
    });
  const moveValue = (i: Expr, place: Expr) => keys.copy(keys.at(run.values, i), keys.at(to, place));
  if (!indices) return loop(moveValue);

  const moveWith = (indexOf: (i: Expr) => Expr) =>
    fn.if(
      indices.last,
      () => loop((i, place) => storeIndex(keys, indices.to, place, indexOf(i))),
      () =>
        loop((i, place) => {
          moveValue(i, place);
          fn.store('i32.store', add(indices.to, mul(place, 4)), indexOf(i));
        }),
    );
  fn.if(
    indices.from,
    () => moveWith((i) => load('i32.load', add(indices.from, mul(i, 4)))),
    () => moveWith((i) => add(i, indices.first)),
  );
}

/** Writes an element of an ArgSort's result. */
export function storeIndex({ fn }: Keys, indices: Expr, place: Expr, index: Expr): void {
  const address = fn.let(add(indices, mul(place, 8)));
  fn.store('i32.store', address, index);
  fn.store('i32.store', address, 0, 4);
}
