// A pass copies a tile of rows, with its border, into the thread's scratch. There every tap is a fixed distance away,
// whatever the axis, and rows that lay a power of two apart no longer compete for the same cache sets.
import { bytesOf, kindOf, sizeOf, type DType, type Shape } from '@opyard/core';
import type { Border } from '@opyard/ops/images/image';
import type { Pass } from '@opyard/ops/images/passes';
import { inStages, separableKernels } from '@opyard/ops/images/separable';
import type { CpuDevice } from '../../device.js';
import { addressOf, prepare, type Launch } from '../../launch.js';
import { SCRATCH_BYTES } from '../../threads/pool.js';
import { multiplyAdd } from '../../wasm/arithmetic.js';
import { add, less, load, min, mul, op, select, sub, type Expr } from '../../wasm/expressions.js';
import type { FunctionBuilder } from '../../wasm/function-builder.js';
import { UNROLL, VECTOR, lanewise, writeRun } from './vectors.js';

const TILE_WIDTH = 2048;
const TILE_BYTES = 2 ** 17;
/** With one vector to a row, a window of this radius fills half of the scratch. */
const MAX_RADIUS = SCRATCH_BYTES / VECTOR / 4 - 1;

/** The position inside an axis that one outside it stands for. It may lie at most one length outside. */
function inside(border: Border, position: Expr, length: Expr): Expr {
  const before = op('i32.lt_s', position, 0);
  if (border !== 'reflect') return select(before, 0, min(position, sub(length, 1)));
  return select(before, sub(-1, position), min(position, sub(sub(mul(length, 2), 1), position)));
}

/** Emits some vectors of results, whose taps start at `origin` and are `step` bytes apart. */
function filtered(fn: FunctionBuilder, pass: Pass, dtype: DType, origin: Expr, step: Expr, vectors: number): Expr[] {
  const [size, sums] = [bytesOf(dtype), pass.combine === 'sum'];
  const [tap, offset] = [fn.let(origin), fn.let(0)];
  const value = (vector: number) => load('v128.load', tap, VECTOR * vector);
  const weight = () =>
    fn.let(load(size === 8 ? 'v128.load64_splat' : 'v128.load32_splat', add(fn.word('weights'), offset)));
  const extreme = lanewise(
    dtype,
    `${pass.combine}${kindOf(dtype) === 'float' ? '' : kindOf(dtype) === 'int' ? '_s' : '_u'}`,
  );

  const first = sums && weight();
  const totals = Array.from({ length: vectors }, (_, i) =>
    fn.let(first ? op(lanewise(dtype, 'mul'), first, value(i)) : value(i)),
  );
  fn.repeat(() => {
    fn.increment(tap, step);
    fn.increment(offset, size);
    const factor = sums && weight();
    totals.forEach((total, i) =>
      fn.set(
        total,
        factor ? multiplyAdd(size === 8 ? 'f64x2' : 'f32x4', factor, value(i), total) : op(extreme, total, value(i)),
      ),
    );
    return less(offset, fn.word('lastWeight'));
  });
  return totals;
}

function emitPass(fn: FunctionBuilder, pass: Pass, dtype: DType): void {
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
      const source = fn.let(add(add(fn.word('from'), origin), mul(inside(pass.border, row, length), rowBytes)));
      const kept = pass.border === 'constant' && fn.let(op('i32x4.splat', sub(0, real)));
      // The last vector may overshoot: the next row overwrites the surplus, and the heap ends in slack.
      fn.for(0, mul(rows, width), VECTOR, (byte) => {
        const value = load('v128.load', add(source, byte));
        fn.store('v128.store', add(cursor, byte), kept ? op('v128.and', value, kept) : value);
      });
      fn.increment(cursor, mul(rows, width));
      fn.increment(row, rows);
      return op('i32.lt_s', row, end);
    });

    const rows = fn.let(select(whole, sub(bottom, top), 1));
    fn.for(top, bottom, rows, (first) => {
      const source = fn.let(add(fn.scratch, mul(sub(first, top), width)));
      const target = fn.let(add(add(fn.word('to'), origin), mul(first, rowBytes)));
      writeRun(fn, { target, bytes: fn.let(mul(rows, width)), unroll: UNROLL }, (vectors, done) =>
        filtered(fn, pass, dtype, add(source, done), width, vectors),
      );
    });
  });
}

function launchOf(pass: Pass, shape: Shape, dtype: DType): Launch {
  const { axis, radius, border, combine } = pass;
  const [length, rowBytes] = [shape[axis]!, sizeOf(shape.slice(axis + 1)) * bytesOf(dtype)];
  // A tile is at least as tall as its border, so copying at most doubles.
  const widest = VECTOR * Math.floor((SCRATCH_BYTES - 2 * VECTOR) / (4 * radius) / VECTOR);
  const tileWidth = Math.min(rowBytes, TILE_WIDTH, widest);
  const tileRows = Math.min(length, Math.max(2 * radius, Math.floor(TILE_BYTES / tileWidth)));
  const [bands, strips] = [Math.ceil(length / tileRows), Math.ceil(rowBytes / tileWidth)];
  const lastWeight = 2 * radius * bytesOf(dtype);
  return {
    key: `pass ${combine} ${border} ${dtype}`,
    addresses: ['from', 'to', 'weights'],
    words: { length, radius, rowBytes, tileWidth, tileRows, bands, strips, lastWeight },
    tasks: sizeOf(shape.slice(0, axis)) * bands * strips,
    work: (sizeOf(shape) * lastWeight) / 4,
    emit: (fn) => emitPass(fn, pass, dtype),
  };
}

/** The kernels of the separable filters, at each dtype's own vector width. */
export const passKernels = separableKernels('cpu', {
  name: 'wasm-passes',
  accepts(passes, dtype) {
    if (dtype === 'float16' || dtype.endsWith('int64')) return `wasm has no vector minimum of ${dtype}`;
    return passes.every(({ radius }) => radius <= MAX_RADIUS) || `it needs a radius of at most ${MAX_RADIUS}`;
  },
  run(passes, from, y, { device, empty, tensor }) {
    const { shape, dtype } = y;
    inStages(passes.length, { from, to: y, empty }, (stage, from, to) => {
      const pass = passes[stage]!;
      const weights = pass.combine === 'sum' ? addressOf(tensor(pass.weights, { dtype })) : 0;
      prepare(device as CpuDevice, launchOf(pass, shape, dtype))(addressOf(from), addressOf(to), weights);
    });
  },
});
