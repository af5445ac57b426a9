// An operand that lies down the columns of a tile is transposed into the thread's scratch. Memory is then read in long
// runs and written in long runs, and lines that are a power of two apart never have to stay in the cache together.
import { POSITION, bytesOf } from '@opyard/core';
import { less, load, min, mul, op, shuffle, type Expr } from '../wasm/expressions.js';
import type { FunctionBuilder } from '../wasm/function-builder.js';
import type { Instruction } from '../wasm/opcodes.js';
import { Cursor, walkOf, type Axis } from './cursor.js';
import { ACCUMULATOR_SCRATCH, CACHE_LINE, type Plan } from './plan.js';
import { inSteps } from './tasks.js';

/** How many runs are fetched together. */
export const FETCHED_RUNS = 16;

/** A tile's length along one of its two axes. */
export interface Side {
  readonly axis: Axis;
  readonly length: Expr;
}

/** The words for the transposed copies. Their rows lie an odd number of lines apart, to spread over the cache. */
export function transposeWords({ loop, tile, viaScratch, sweep }: Plan): [string, number][] {
  const axis = tile.length - 1;
  const [down, rows] = loop.kind === 'map' ? [axis - 1, tile[axis - 1]!] : ['step', sweep!];
  let end = ACCUMULATOR_SCRATCH;
  return viaScratch.flatMap((i): [string, number][] => {
    const bytes = bytesOf(loop.operands[i]!.cell);
    const pitch = tile[axis]! * bytes + CACHE_LINE;
    end += rows * pitch;
    return [
      [`address${i}Copy`, end - rows * pitch],
      [`stride${i}Copy_${down}`, pitch],
      [`stride${i}Copy_${axis}`, bytes],
    ];
  });
}

/**
 * Emits a load from each line of the next few runs. A run of less than a page ends before the processor has learnt to
 * prefetch it, and WebAssembly cannot ask; but loads that follow each other closely wait for memory together.
 */
function fetchRuns(fn: FunctionBuilder, cursor: Cursor, run: Side, runs: Side): void {
  if (cursor.operand.slot === POSITION) return;
  const [stride, unused] = [cursor.stride(run.axis), fn.local('i32')];
  fn.if(less(stride, CACHE_LINE), () =>
    fn.for(0, mul(run.length, stride), CACHE_LINE, (offset) => {
      const line = cursor.fork(run.axis);
      fn.increment(line.address, offset);
      fn.for(0, min(runs.length, FETCHED_RUNS), 1, () => {
        fn.set(unused, load('i32.load8_u', line.address));
        line.advance(runs.axis, 1);
      });
    }),
  );
}

/** The rows of a square of cells that fills as many vectors, given its columns. */
function transposeSquare(fn: FunctionBuilder, columns: readonly Expr[]): readonly Expr[] {
  const side = columns.length;
  const interleaved = (vectors: readonly Expr[], i: number) => {
    const lanes = vectors.map((_, lane) => (lane % 2) * side + (lane >> 1) + (i % 2) * (side / 2));
    return fn.let(shuffle(vectors[i >> 1]!, vectors[(i >> 1) + side / 2]!, lanes));
  };
  let vectors = columns;
  for (let round = 1; round < side; round *= 2) vectors = vectors.map((_, i, all) => interleaved(all, i));
  return vectors;
}

/** Emits the copy of a tile whose source lies along `read`, and whose target lies along `written`. */
function copyTransposed(
  fn: FunctionBuilder,
  source: Cursor,
  target: Cursor,
  read: Side,
  written: Side,
  fetched: 0 | 1,
): void {
  const bits = 8 * bytesOf(source.operand.cell);
  const dense = walkOf(source.operand, read.axis) === 'dense' && walkOf(target.operand, written.axis) === 'dense';

  /** Copies `width` cells along `written` by `height` along `read`: a square of vectors, or one cell after another. */
  function block([from, to]: readonly Cursor[], width: number, height: number): void {
    const [input, output] = [from!.fork(read.axis), to!.fork(read.axis)];
    if (width === height && width > 1) {
      const lines = Array.from({ length: width }, () => {
        const vector = fn.let(load('v128.load', input.address));
        input.advance(written.axis, 1);
        return vector;
      });
      for (const row of transposeSquare(fn, lines)) {
        fn.store('v128.store', output.address, row);
        output.advance(read.axis, 1);
      }
    } else {
      const one = () => {
        const cell = load(`v128.load${bits}_splat` as Instruction, input.address);
        fn.store(`v128.store${bits}_lane` as Instruction, output.address, cell, 0, 0);
      };
      if (width * height === 1) return one();
      const { axis } = width > 1 ? written : read;
      inSteps(fn, [input, output], { axis, remaining: fn.let(width * height), step: 1 }, one);
    }
  }

  // The outer loop goes from run to run of the operand that is in memory.
  const [inner, outer] = fetched === 0 ? [read, written] : [written, read];
  const runs = [source, target].map((cursor) => cursor.fork(read.axis));
  const [left, done] = [fn.let(outer.length), fn.let(0)];
  for (const step of new Set([dense ? 128 / bits : 1, 1])) {
    inSteps(fn, runs, { axis: outer.axis, remaining: left, step }, () => {
      fn.if(op('i32.eqz', op('i32.and', done, FETCHED_RUNS - 1)), () =>
        fetchRuns(fn, runs[fetched]!, inner, { axis: outer.axis, length: left }),
      );
      fn.increment(done, step);
      const cursors = runs.map((cursor) => cursor.fork(read.axis));
      const remaining = fn.let(inner.length);
      for (const along of new Set([step, 1])) {
        inSteps(fn, cursors, { axis: inner.axis, remaining, step: along }, () =>
          fetched === 0 ? block(cursors, step, along) : block(cursors, along, step),
        );
      }
    });
  }
}

/** Emits `body` over a tile, with copies that are dense along `across` in place of the transposed operands. */
export function withTransposed(
  fn: FunctionBuilder,
  { viaScratch }: Plan,
  cursors: readonly Cursor[],
  { down, across }: { down: Side; across: Side },
  body: (cursors: Cursor[]) => void,
): void {
  const copies = cursors.map((cursor, i) => {
    if (!viaScratch.includes(i)) return cursor;
    const operand = { ...cursor.operand, strides: cursor.operand.strides.with(-1, 1) };
    const copy = new Cursor(fn, operand, `${i}Copy`);
    fn.increment(copy.address, fn.scratch);
    return copy;
  });
  for (const i of viaScratch)
    if (copies[i]!.role === 'input') copyTransposed(fn, cursors[i]!, copies[i]!, down, across, 0);
  body(copies.map((cursor) => cursor.fork(across.axis)));
  for (const i of viaScratch)
    if (copies[i]!.role === 'output') copyTransposed(fn, copies[i]!, cursors[i]!, across, down, 1);
}

/** Emits the fetch of the next few rows of the operands that a transposing plan leaves in memory. */
export function fetchRows(
  fn: FunctionBuilder,
  { viaScratch }: Plan,
  cursors: readonly Cursor[],
  across: Side,
  rows: Side,
): void {
  if (viaScratch.length === 0) return;
  cursors.forEach((cursor, i) => {
    if (!viaScratch.includes(i) && cursor.role !== 'carry') fetchRuns(fn, cursor, across, rows);
  });
}
