// An axis filter copies a tile of rows, with its border, into the thread's scratch. There every tap is a fixed distance
// away, whatever the axis, and rows that lay a power of two apart no longer compete for the same cache sets.
import { bytesOf, isHalf, kindOf, sizeOf, type DType, type Shape } from '@opyard/core';
import { SCRATCH_BYTES, add, addressOf, floatOf, less, load, min, mul, multiplyAdd, op, prepare } from '@opyard/cpu';
import { select, sub } from '@opyard/cpu';
import type { Expr, FunctionBuilder } from '@opyard/cpu';
import type { Border } from '../image.js';
import type { AxisFilter, Weighing } from '../axis-filters.js';
import { separableKernels } from '../separable.js';
import { keepFlat, mayBeFlat } from './flat-windows.js';
import { UNROLL, VECTOR, lanewise, writeRun } from './vectors.js';

/** In bytes: wide enough for the prefetcher to follow a row, and narrow enough for a window to stay in the cache. */
const TILE_WIDTH = { least: 1024, most: 4096 };
const TILE_BYTES = 2 ** 19;

/** The position inside an axis that one outside it stands for. It may lie at most one length outside. */
function inside(border: Border, position: Expr, length: Expr): Expr {
  const before = op('i32.lt_s', position, 0);
  if (border !== 'reflect') return select(before, 0, min(position, sub(length, 1)));
  return select(before, sub(-1, position), min(position, sub(sub(mul(length, 2), 1), position)));
}

interface Variant extends Pick<AxisFilter, 'combine' | 'border'> {
  readonly dtype: DType;
  readonly divides: boolean;
  readonly averages: boolean;
}

type Results = (origin: Expr, vectors: number) => Expr[];

/** Weighted sums of taps that are `step` bytes apart. The divisor follows the weights. */
function sums(fn: FunctionBuilder, { divides, dtype }: Variant, step: Expr): Results {
  const { vector: shape, splat } = floatOf(dtype);
  return (origin, vectors) => {
    const [tap, weight, left] = [fn.let(origin), fn.let(fn.word('weights')), fn.let(mul(fn.word('radius'), 2))];
    const value = (vector: number) => load('v128.load', tap, VECTOR * vector);
    const factor = fn.let(load(splat, weight));
    const totals = Array.from({ length: vectors }, (_, i) => fn.let(op(`${shape}.mul`, factor, value(i))));
    fn.repeat(() => {
      fn.increment(tap, step);
      fn.increment(weight, bytesOf(dtype));
      fn.set(factor, load(splat, weight));
      totals.forEach((total, i) => fn.set(total, multiplyAdd(shape, factor, value(i), total)));
      fn.increment(left, -1);
      return left;
    });
    if (divides) {
      const by = fn.let(load(splat, weight, bytesOf(dtype)));
      for (const total of totals) fn.set(total, op(`${shape}.div`, total, by));
    }
    return totals;
  };
}

/** Doubles the window that each place of the scratch stands for, until two that overlap make up the whole window. */
function extremes(fn: FunctionBuilder, combine: string, dtype: DType, step: Expr, end: Expr): Results {
  const suffix = kindOf(dtype) === 'float' ? '' : kindOf(dtype) === 'int' ? '_s' : '_u';
  const pair = (at: Expr, apart: Expr, offset = 0) =>
    op(lanewise(dtype, combine + suffix), load('v128.load', at, offset), load('v128.load', add(at, apart), offset));
  const [span, window] = [fn.let(step), fn.let(mul(add(mul(fn.word('radius'), 2), 1), step))];
  fn.repeat(() => {
    fn.for(fn.scratch, sub(end, span), VECTOR, (at) => fn.store('v128.store', at, pair(at, span)));
    fn.increment(span, span);
    return less(add(span, span), window);
  });
  const rest = fn.let(sub(window, span));
  return (origin, vectors) => Array.from({ length: vectors }, (_, i) => pair(origin, rest, VECTOR * i));
}

function emitAxisFilter(fn: FunctionBuilder, axisFilter: Variant): void {
  const { dtype } = axisFilter;
  const [length, radius, rowBytes] = [fn.word('length'), fn.word('radius'), fn.word('rowBytes')];
  fn.for(fn.from, fn.to, 1, (task) => {
    const [outer, band, strip] = fn.unravel(task, [0, fn.word('bands'), fn.word('strips')]);
    const top = fn.let(mul(band!, fn.word('tileRows')));
    const bottom = fn.let(min(add(top, fn.word('tileRows')), length));
    const left = fn.let(mul(strip!, fn.word('tileWidth')));
    const width = fn.let(min(fn.word('tileWidth'), sub(rowBytes, left)));
    const origin = fn.let(add(mul(mul(outer!, length), rowBytes), left));
    // Whole rows follow one another in memory, so many make a single run.
    const whole = fn.let(op('i32.eq', width, rowBytes));

    const [row, end, cursor] = [fn.let(sub(top, radius)), fn.let(add(bottom, radius)), fn.let(fn.scratch)];
    fn.repeat(() => {
      const real = fn.let(less(row, length));
      const rows = fn.let(select(op('i32.and', whole, real), sub(min(end, length), row), 1));
      const source = fn.let(add(add(fn.word('from'), origin), mul(inside(axisFilter.border, row, length), rowBytes)));
      const kept = axisFilter.border === 'constant' && fn.let(op('i32x4.splat', sub(0, real)));
      // The last vector may overshoot: the next row overwrites the surplus, and the heap ends in slack.
      fn.for(0, mul(rows, width), VECTOR, (byte) => {
        const value = load('v128.load', add(source, byte));
        fn.store('v128.store', add(cursor, byte), kept ? op('v128.and', value, kept) : value);
      });
      fn.increment(cursor, mul(rows, width));
      fn.increment(row, rows);
      return op('i32.lt_s', row, end);
    });

    const results =
      axisFilter.combine === 'sum'
        ? sums(fn, axisFilter, width)
        : extremes(fn, axisFilter.combine, dtype, width, cursor);
    const shape = axisFilter.averages && floatOf(dtype).vector;
    const suspect = shape && mayBeFlat(fn, width, cursor, shape);
    const rows = fn.let(select(whole, sub(bottom, top), 1));
    fn.for(top, bottom, rows, (first) => {
      const source = fn.let(add(fn.scratch, mul(sub(first, top), width)));
      const target = fn.let(add(add(fn.word('to'), origin), mul(first, rowBytes)));
      const run = { target, bytes: fn.let(mul(rows, width)), unroll: UNROLL };
      writeRun(fn, run, (vectors, done) => results(add(source, done), vectors));
      if (!shape || !suspect) return;
      // A loop of its own leaves the registers to the sums.
      fn.if(suspect, () =>
        writeRun(fn, run, (vectors, done) => {
          const totals = Array.from({ length: vectors }, (_, i) =>
            fn.let(load('v128.load', add(target, done), VECTOR * i)),
          );
          const start = fn.let(add(source, done));
          keepFlat(fn, totals, {
            first: start,
            last: fn.let(add(start, mul(mul(radius, 2), width))),
            step: width,
            shape,
          });
          return totals;
        }),
      );
    });
  });
}

/**
 * Cuts an axis filter into tiles, unless none fits the scratch. Every one but the first works in place, so its tiles span
 * the whole axis: none then reads what another has written.
 */
function tilingOf({ axis, radius }: AxisFilter, shape: Shape, dtype: DType, inPlace: boolean) {
  const [length, rowBytes] = [shape[axis]!, sizeOf(shape.slice(axis + 1)) * bytesOf(dtype)];
  // A tile is at least as tall as its border, so copying at most doubles.
  const usual = Math.max(2 * radius, Math.floor(TILE_BYTES / Math.min(rowBytes, TILE_WIDTH.most)));
  const tileRows = inPlace ? length : Math.min(length, usual);
  const widthIn = (bytes: number) => Math.floor(bytes / (tileRows + 2 * radius));
  const wanted = Math.min(TILE_WIDTH.most, Math.max(TILE_WIDTH.least, 2 ** Math.ceil(Math.log2(widthIn(TILE_BYTES)))));
  const room = widthIn(SCRATCH_BYTES - 2 * VECTOR);
  const tileWidth = Math.min(rowBytes, wanted, room - (room % bytesOf(dtype)));
  if (tileWidth === 0) return undefined;
  const [bands, strips] = [Math.ceil(length / tileRows), Math.ceil(rowBytes / tileWidth)];
  return { length, radius, rowBytes, tileWidth, tileRows, bands, strips };
}

/** The kernels of the separable filters, at each dtype's own vector width and with no temporary image. */
export const separableFilters = separableKernels('cpu', {
  name: 'wasm-passes',
  accepts(axisFilters, { shape, dtype }) {
    if (isHalf(dtype) || dtype.endsWith('int64')) return `wasm has no vector minimum of ${dtype}`;
    return (
      axisFilters.every((axisFilter, i) => tilingOf(axisFilter, shape, dtype, i > 0)) ||
      'an axis or a window is too long'
    );
  },
  plan(axisFilters, { shape, dtype }, { device }) {
    const runs = axisFilters.map((axisFilter, i) => {
      const words = tilingOf(axisFilter, shape, dtype, i > 0)!;
      const { divisor, averages = false }: Partial<Weighing> = axisFilter.combine === 'sum' ? axisFilter : {};
      return prepare(device, {
        addresses: ['from', 'to', 'weights'],
        words,
        tasks: sizeOf(shape.slice(0, axisFilter.axis)) * words.bands * words.strips,
        work: sizeOf(shape) * axisFilter.radius,
        emit: emitAxisFilter,
        variant: { combine: axisFilter.combine, border: axisFilter.border, dtype, divides: Boolean(divisor), averages },
      });
    });
    return (from, to, { tensor }) =>
      axisFilters.forEach((axisFilter, i) => {
        const weights =
          axisFilter.combine === 'sum'
            ? addressOf(tensor([...axisFilter.weights, axisFilter.divisor ?? 1], { dtype }))
            : 0;
        runs[i]!(addressOf(i > 0 ? to : from), addressOf(to), weights);
      });
  },
});
