// A few rows times float weights that are dense along the depth.
import { bytesOf, type Device } from '@opyard/core';
import { LANES, add, addressOf, laneNumbers, load, min, mul, multiplyAdd, op, prepare, sub } from '@opyard/cpu';
import type { FunctionBuilder } from '@opyard/cpu';
import type { Stored } from '../../thin.js';
import { eachTask, linesFor, newSums, passesOf, update } from './dots.js';
import type { Floats, Multiply } from './product.js';
import { VECTOR, eachStep, upTo } from './weights.js';

/** Weights are summed in blocks of this many, which keeps the sums accurate. */
const BLOCK = 512;

interface Variant {
  readonly stored: Stored;
  readonly rows: number;
  readonly lines: number;
}

/** Interleaves the rows of x a vector at a time, so that one address serves them all, and pads them with zeros. */
function emitPacking(fn: FunctionBuilder, rows: number): void {
  fn.for(fn.from, fn.to, 1, (vector) => {
    const isInside = fn.let(
      op('i32x4.lt_s', laneNumbers(fn), op('i32x4.splat', sub(fn.word('k'), mul(vector, LANES)))),
    );
    for (const row of upTo(rows)) {
      const values = load('v128.load', add(fn.word('x'), add(mul(fn.word('k'), 4 * row), mul(vector, VECTOR))));
      fn.store(
        'v128.store',
        add(fn.word('packed'), mul(vector, rows * VECTOR)),
        op('v128.and', values, isInside),
        row * VECTOR,
      );
    }
  });
}

function emit(fn: FunctionBuilder, { stored, rows, lines }: Variant): void {
  const [end, block] = [fn.word('end'), BLOCK * bytesOf(stored)];
  eachTask(fn, lines, (indices) => {
    const starts = indices.map((index) => fn.let(add(fn.word('w'), mul(index, fn.word('stride')))));
    const totals = newSums(fn, lines, rows);
    fn.for(0, end, block, (from) => {
      // A second pass finds the block in the first-level cache.
      for (const { first, count } of passesOf(rows)) {
        const sums = newSums(fn, lines, count);
        const x = fn.let(add(fn.word('packed'), mul(from, (rows * 4) / bytesOf(stored))));
        eachStep(fn, { stored, lines: starts, from, to: min(add(from, block), end), step: VECTOR }, (weights) => {
          weights[0]!.forEach((_, i) => {
            const factors = upTo(count).map((row) => fn.let(load('v128.load', x, (i * rows + first + row) * VECTOR)));
            update(fn, sums, (sum, line, row) => multiplyAdd('f32x4', weights[line]![i]!, factors[row]!, sum));
          });
          fn.increment(x, weights[0]!.length * rows * VECTOR);
        });
        update(
          fn,
          totals.map((ofLine) => ofLine.slice(first, first + count)),
          (total, line, row) => op('f32x4.add', total, sums[line]![row]!),
        );
      }
    });
    return totals;
  });
}

/** Compiles the product. */
export function planAlong(device: Device, { stored, rows, n, k, stride }: Floats): Multiply {
  const lines = linesFor(rows);
  const [bytes, tasks, vectors] = [bytesOf(stored), Math.ceil(n / lines), 2 * Math.ceil(k / (2 * LANES))];
  const pack = prepare(device, {
    addresses: ['x', 'packed'],
    words: { k },
    tasks: vectors,
    work: rows * k,
    emit: emitPacking,
    variant: rows,
  });
  const run = prepare(device, {
    addresses: ['packed', 'w', 'y'],
    words: { n, tasks, end: k * bytes, stride: stride * bytes },
    tasks,
    work: (1 + rows) * n * k,
    emit,
    variant: { stored, rows, lines },
  });
  return (x, [w], y, { empty }) => {
    const packed = addressOf(empty([vectors, rows, LANES], 'float32'));
    pack(addressOf(x), packed);
    run(packed, addressOf(w!), addressOf(y));
  };
}
