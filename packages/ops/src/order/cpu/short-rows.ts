// Rows that one thread sorts alone, a row for each task, within its own scratch memory.
import { add, load, min, mul, op, prepare, select, sub, v128 } from '@opyard/cpu';
import type { CpuDevice, Expr, Local } from '@opyard/cpu';
import { emitWithKeys, type Keys, type Sorting } from './keys.js';
import { FREE_SCRATCH, MAX_DIGIT_BITS, countDigits, distribute, storeIndex, survey } from './radix.js';

/** Up to this length, comparing every pair beats a radix sort's counters. */
const MAX_RANKED = 128;
/** Two copies of a row with its indices fit the scratch memory. */
export const MAX_SHORT = 2 ** 15;
/** Roughly the simple operations that sorting takes for an element. */
const SORT_WORK = 64;

function eachRow(keys: Keys, argSort: boolean, body: (x: Local, y: Local, length: Local) => void): void {
  const { fn } = keys;
  const length = fn.word('length');
  fn.for(fn.from, fn.to, 1, (row) => {
    const first = fn.let(mul(row, length));
    body(fn.let(keys.at(fn.word('x'), first)), fn.let(add(fn.word('y'), mul(first, argSort ? 8 : keys.bytes))), length);
  });
}

/** An element's place is the number of smaller keys plus that of the equal ones before it. No branch depends on data. */
function emitRankSort(keys: Keys, argSort: boolean): void {
  const { fn, keyBytes } = keys;
  const [KEYS, RANKS, TIES] = [16, 2048, 4096];
  const offsets = [0, 16, 32, 48];
  const zero = v128(new Uint8Array(16));
  const slot = (i: Expr) => add(fn.scratch, mul(i, keyBytes));
  eachRow(keys, argSort, (x, y, length) => {
    keys.each(x, length, (vector, i) => fn.store('v128.store', slot(i), vector, KEYS));
    const end = fn.let(slot(length));
    fn.for(fn.scratch, end, 16 * offsets.length, (at) => {
      const own = offsets.map((offset) => fn.let(load('v128.load', at, KEYS + offset)));
      const ranks = offsets.map(() => fn.let(zero));
      fn.for(fn.scratch, end, keyBytes, (other) => {
        const key = fn.let(load(keyBytes === 4 ? 'v128.load32_splat' : 'v128.load64_splat', other, KEYS));
        ranks.forEach((rank, k) => fn.set(rank, op('i32x4.sub', rank, op(keys.vector('gt_s'), own[k]!, key))));
      });
      offsets.forEach((offset, k) => {
        fn.store('v128.store', at, ranks[k]!, RANKS + offset);
        fn.store('v128.store', at, zero, TIES + offset);
      });
    });
    fn.for(0, length, 1, (i) => {
      const rank = fn.let(load('i32.load', slot(i), RANKS));
      const ties = fn.let(load('i32.load', slot(rank), TIES));
      fn.store('i32.store', slot(rank), add(ties, 1), TIES);
      if (argSort) storeIndex(keys, y, add(rank, ties), i);
      else keys.copy(keys.at(x, i), keys.at(y, add(rank, ties)));
    });
  });
}

/** A radix sort of the bits in which a row's keys differ, with no more counters than the row has elements. */
function emitRowRadixSort(keys: Keys, argSort: boolean): void {
  const { fn } = keys;
  const bitCount = (name: 'clz' | 'ctz', value: Expr) =>
    keys.keyBytes === 4 ? op(`i32.${name}`, value) : op('i32.wrap_i64', op(`i64.${name}`, value));
  const divideUp = (a: Expr, b: Expr) => fn.let(op('i32.div_u', sub(add(a, b), 1), b));
  const counters = fn.let(add(fn.scratch, FREE_SCRATCH));

  eachRow(keys, argSort, (x, y, count) => {
    const [least, greatest, differing] = survey(keys, { values: x, count }, x);
    const high = fn.let(sub(8 * keys.keyBytes, bitCount('clz', op(keys.scalar('sub'), greatest, least))));
    const shift = fn.let(select(high, bitCount('ctz', differing), 0));
    const span = fn.let(select(high, sub(high, shift), 1));
    const rounds = divideUp(span, fn.let(min(MAX_DIGIT_BITS, sub(32, op('i32.clz', count)))));
    const digit = { least, shift, bits: divideUp(span, rounds) };

    const [values, indices] = [fn.let(x), fn.let(0)];
    fn.repeat(() => {
      fn.set(rounds, sub(rounds, 1));
      const last = fn.let(op('i32.eqz', rounds));
      const spare = fn.let(
        add(add(counters, 4 << MAX_DIGIT_BITS), mul(op('i32.and', rounds, 1), mul(count, keys.bytes + 4))),
      );
      const [to, indicesTo] = [fn.let(select(last, y, spare)), fn.let(select(last, y, keys.at(spare, count)))];
      countDigits(keys, { values, count }, digit, counters);
      const total = fn.let(0);
      fn.for(counters, add(counters, op('i32.shl', 4, digit.bits)), 4, (counter) => {
        const own = fn.let(load('i32.load', counter));
        fn.store('i32.store', counter, total);
        fn.increment(total, own);
      });
      const moved = argSort ? { from: indices, first: 0, to: indicesTo, last } : undefined;
      distribute(keys, { values, count }, digit, counters, to, moved);
      fn.set(values, to);
      fn.set(indices, indicesTo);
      fn.increment(shift, digit.bits);
      return rounds;
    });
  });
}

/** The function that sorts the rows at one address into another. */
export function planShortRows(
  device: CpuDevice,
  { dtype, rows, length, argSort }: Sorting,
): (x: number, y: number) => void {
  return prepare(device, {
    addresses: ['x', 'y'],
    words: { length },
    tasks: rows,
    work: rows * length * SORT_WORK,
    emit: emitWithKeys,
    variant: { emit: length <= MAX_RANKED ? emitRankSort : emitRowRadixSort, dtype, argSort },
  });
}
