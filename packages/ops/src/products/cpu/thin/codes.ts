// A few rows times quantized weights. A code is only masked out of its 32-bit word and converted where it lies. x is
// scaled down for the code's place in the word, and the zero is taken off afterwards, times the sum of x.
import { bytesOf, type Device } from '@opyard/core';
import { LANES, add, addressOf, inLocals, load, mul, multiplyAdd, op, prepare, splat, transposed } from '@opyard/cpu';
import type { Expr, FunctionBuilder } from '@opyard/cpu';
import type { Stored } from '../../thin.js';
import { eachTask, linesFor, newSums, passesOf, update } from './dots.js';
import type { Multiply } from './product.js';
import { HALF_GAIN, VECTOR, fromHalves, upTo, words } from './weights.js';

/** The most blocks in a line: the scales and zeros of a task's lines must fit its scratch. */
export const MAX_BLOCKS = 2 ** 14;
/** The odd cache line spreads the tables over the cache's sets. */
const TABLE_BYTES = 4 * MAX_BLOCKS + 64;

interface Variant {
  readonly bits: number;
  readonly rows: number;
  readonly lines: number;
  /** The dtypes of the scales, and of the zeros if there are any. */
  readonly tables: readonly Stored[];
}

/** A product with quantized weights. A block is a power of two of whole vectors of codes. */
export interface Codes extends Omit<Variant, 'lines'> {
  readonly n: number;
  readonly k: number;
  readonly block: number;
}

/**
 * What goes with one vector of codes, in vectors. First, for each row, what the default zero adds, and the sum of x. Then
 * for each place in a word its mask, and each row's x.
 */
const packedVectors = (bits: number, rows: number) => 2 * rows + (32 / bits) * (1 + rows);

function emitPacking(fn: FunctionBuilder, { bits, rows }: Pick<Variant, 'bits' | 'rows'>): void {
  const places = upTo(32 / bits);
  fn.for(fn.from, fn.to, 1, (step) => {
    const target = fn.let(add(fn.word('packed'), mul(step, packedVectors(bits, rows) * VECTOR)));
    const put = (index: number, value: Expr) => fn.store('v128.store', target, value, index * VECTOR);
    const indexOf = (place: number) => 2 * rows + place * (1 + rows);
    for (const place of places) put(indexOf(place), words(fn, (2 ** bits - 1) << (place * bits)));
    for (const row of upTo(rows)) {
      const source = fn.let(add(fn.word('x'), add(mul(fn.word('k'), 4 * row), mul(step, places.length * VECTOR))));
      const turned = (quad: number) =>
        transposed(
          fn,
          upTo(LANES).map((word) => [load('v128.load', source, 4 * word * places.length + quad * VECTOR)]),
        );
      const x = inLocals(
        fn,
        upTo(places.length / LANES)
          .flatMap(turned)
          .flat(),
      );
      x.forEach((each, place) => put(indexOf(place) + 1 + row, op('f32x4.mul', each, splat(fn, 2 ** (-place * bits)))));
      // The highest code is converted with a sign, and so has lost the default zero already.
      const lower = fn.let(x.slice(0, -1).reduce<Expr>((a, b) => op('f32x4.add', a, b), splat(fn, 0)));
      put(row, op('f32x4.mul', lower, splat(fn, -(2 ** (bits - 1)))));
      put(rows + row, op('f32x4.add', lower, x.at(-1)!));
    }
  });
}

function emit(fn: FunctionBuilder, { bits, rows, lines, tables }: Variant): void {
  const tableAt = (table: number, line: number) => (table * lines + line) * TABLE_BYTES;

  /** Puts a line's scales in the scratch as float32, and how far its zeros are below the default. */
  function fillTables(index: Expr, line: number): void {
    tables.forEach((stored, table) => {
      const source = fn.let(add(fn.word(`table${table}`), mul(mul(index, fn.word('blocks')), bytesOf(stored))));
      fn.for(0, fn.word('blocks'), VECTOR / bytesOf(stored), (block) => {
        const cells = fn.let(load('v128.load', add(source, mul(block, bytesOf(stored)))));
        const given =
          stored === 'float32'
            ? [cells]
            : fromHalves(fn, cells).map((each) => op('f32x4.mul', each, splat(fn, 1 / HALF_GAIN)));
        given.forEach((each, i) => {
          const value = table === 0 ? each : op('f32x4.sub', splat(fn, 2 ** (bits - 1)), each);
          fn.store('v128.store', add(fn.scratch, mul(block, 4)), value, tableAt(table, line) + i * VECTOR);
        });
      });
    });
  }

  eachTask(fn, lines, (indices) => {
    indices.forEach(fillTables);
    const starts = indices.map((index) => fn.let(add(fn.word('codes'), mul(index, fn.word('end')))));
    const [x, totals] = [fn.let(fn.word('packed')), newSums(fn, lines, rows)];
    const ofRows = (first: number) => upTo(rows).map((row) => fn.let(load('v128.load', x, (first + row) * VECTOR)));
    fn.for(0, fn.word('end'), VECTOR, (at) => {
      const entry = fn.let(add(fn.scratch, mul(op('i32.shr_u', at, fn.word('blockShift')), 4)));
      const ofLines = (table: number) =>
        upTo(lines).map((line) => fn.let(load('v128.load32_splat', entry, tableAt(table, line))));
      const codes = starts.map((start) =>
        fn.let(op('v128.xor', load('v128.load', add(start, at)), words(fn, 1 << 31))),
      );
      const offsets = ofRows(0);
      const sums = codes.map(() => inLocals(fn, offsets));
      if (tables.length > 1) {
        const [below, ofX] = [ofLines(1), ofRows(rows)];
        update(fn, sums, (sum, line, row) => multiplyAdd('f32x4', below[line]!, ofX[row]!, sum));
      }
      const next = fn.let(add(x, packedVectors(bits, rows) * VECTOR));
      fn.increment(x, 2 * rows * VECTOR);
      // The loop is not unrolled: engines then issue all its loads first, and run out of registers.
      fn.repeat(() => {
        const [mask, factors] = [fn.let(load('v128.load', x)), ofRows(1)];
        const weights = codes.map((each) => fn.let(op('f32x4.convert_i32x4_s', op('v128.and', each, mask))));
        update(fn, sums, (sum, line, row) => multiplyAdd('f32x4', weights[line]!, factors[row]!, sum));
        fn.increment(x, (1 + rows) * VECTOR);
        return op('i32.ne', x, next);
      });
      const scales = ofLines(0);
      update(fn, totals, (total, line, row) => multiplyAdd('f32x4', sums[line]![row]!, scales[line]!, total));
    });
    return totals;
  });
}

/** Compiles the product. Its weights are the codes, the scales and any zeros, all contiguous. */
export function planCodes(device: Device, { bits, rows: all, tables, n, k, block }: Codes): Multiply {
  const end = (k * bits) / 8;
  const passes = passesOf(all).map(({ first, count: rows }) => {
    const [lines, tasks] = [linesFor(rows), Math.ceil(n / linesFor(rows))];
    const pack = prepare(device, {
      addresses: ['x', 'packed'],
      words: { k },
      tasks: end / VECTOR,
      work: rows * k,
      emit: emitPacking,
      variant: { bits, rows },
    });
    const run = prepare(device, {
      addresses: ['packed', 'y', 'codes', ...tables.map((_, i) => `table${i}`)],
      words: { n, tasks, end, blocks: k / block, blockShift: Math.log2((block * bits) / 8) },
      tasks,
      work: (1 + rows) * n * k,
      emit,
      variant: { bits, rows, lines, tables },
    });
    return { first, pack, run };
  });
  return (x, weights, y, { empty }) => {
    const packed = addressOf(empty([end / VECTOR, packedVectors(bits, all), LANES], 'float32'));
    for (const { first, pack, run } of passes) {
      pack(addressOf(x) + 4 * first * k, packed);
      run(packed, addressOf(y) + 4 * first * n, ...weights.map(addressOf));
    }
  };
}
