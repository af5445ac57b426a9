// The walk over pooling windows. The lanes are four planes, so they share every bound and step, whatever the geometry.
import type { ArgMode } from '@opyard/core';
import type { Windows } from '@opyard/ops/network/windows';
import type { Launch } from '../../launch.js';
import { add, atLeast, less, load, min, mul, op, select, sub, v128, type Expr } from '../../wasm/expressions.js';
import type { FunctionBuilder, Local } from '../../wasm/function-builder.js';

const LANES = [0, 1, 2, 3];
const BYTES = 4;
/** A window's rows are unrolled up to this width, if no padding shortens them. */
const UNROLLED = 8;

/** A place in a plane, in bytes. Cells that differ only in `shift` share their address arithmetic. */
export interface Cell {
  readonly offset: Local;
  readonly shift: number;
}

/** The same cell of four planes of a float32 tensor. */
export class Planes {
  constructor(
    private readonly fn: FunctionBuilder,
    readonly starts: readonly Local[],
  ) {}

  load({ offset, shift }: Cell): Expr {
    const [first, ...others] = this.starts.map((start) => add(start, offset));
    return others.reduce(
      (built, address, i) => load('v128.load32_lane', address, shift, [built, i + 1]),
      load('v128.load32_zero', first!, shift),
    );
  }

  store({ offset, shift }: Cell, values: Local): void {
    for (const lane of LANES) this.fn.store('v128.store32_lane', add(this.starts[lane]!, offset), values, shift, lane);
  }
}

/** One window, without its padding. */
export interface Window {
  /** Where its result is in a pooled plane. */
  readonly result: Cell;
  /** The offset of its first pixel. */
  readonly corner: Local;
  /** How many pixels it covers, in each lane. */
  readonly area: Expr;
  /** Emits the loops over its pixels, in row-major order. `afterRow` ends each row. */
  eachPixel(body: (pixel: Cell) => void, afterRow?: () => void): void;
}

/** A pooling kernel: its arguments in order, each the size of the images or of the result, and what a window does. */
export interface Pooling<Name extends string> {
  readonly key: string;
  readonly arguments: Readonly<Record<Name, 'images' | 'pooled'>>;
  /** The output that windows add to, if they do not each store their own result. */
  readonly sums?: Name;
  emit(fn: FunctionBuilder, planes: Record<Name, Planes>, window: Window): void;
}

/** A float in every lane. */
export const splat = (fn: FunctionBuilder, value: number): Local =>
  fn.hoist(`splat ${value}`, () => v128(new Float32Array(4).fill(value)));

/** The part of `length` cells from `start` that lies within `[0, limit)`, as its first cell and the one past its last. */
function clipped(fn: FunctionBuilder, start: Expr, length: Expr, limit: Expr, padded: boolean): [Local, Local] {
  const first = fn.let(start);
  const end = fn.let(add(first, length));
  if (!padded) return [first, end];
  return [fn.let(select(op('i32.lt_s', first, 0), 0, first)), fn.let(min(end, limit))];
}

/** Zeroes planes just before they are added to, which leaves them in this thread's cache. */
function clear(fn: FunctionBuilder, { starts }: Planes): void {
  const cell = fn.let(starts[0]!);
  const end = fn.let(add(starts.at(-1)!, fn.word('images')));
  fn.while(atLeast(sub(end, cell), 4 * BYTES), () => {
    fn.store('v128.store', cell, splat(fn, 0));
    fn.increment(cell, 4 * BYTES);
  });
  fn.for(cell, end, BYTES, (rest) => fn.store('i32.store', rest, 0));
}

function emitWalk<Name extends string>(
  fn: FunctionBuilder,
  pooling: Pooling<Name>,
  padded: boolean,
  columns: number,
): void {
  const word = (name: string) => fn.word(name);
  fn.for(fn.from, fn.to, 1, (task) => {
    // Past the last plane the lanes repeat it. All lanes load before any stores, so they only store the same values again.
    const numbers = LANES.map((lane) => fn.let(min(add(mul(task, LANES.length), lane), word('lastPlane'))));
    const planes = {} as Record<Name, Planes>;
    for (const [name, size] of Object.entries<string>(pooling.arguments)) {
      planes[name as Name] = new Planes(
        fn,
        numbers.map((plane) => fn.let(add(word(name), mul(plane, word(size))))),
      );
    }
    const { sums } = pooling;
    if (sums) fn.if(word('assigns'), () => clear(fn, planes[sums]));
    const result = fn.let(0);
    fn.for(0, word('outHeight'), 1, (row) => {
      const [top, bottom] = clipped(
        fn,
        sub(mul(row, word('strideY')), word('padTop')),
        word('windowHeight'),
        word('height'),
        padded,
      );
      const [firstLine, endLine] = [top, bottom].map((y) => fn.let(mul(y, word('width')))) as [Local, Local];
      fn.for(0, word('outWidth'), 1, (column) => {
        const [left, right] = clipped(
          fn,
          sub(mul(column, word('strideX')), word('padLeft')),
          word('windowWidth'),
          word('width'),
          padded,
        );
        const pixels = mul(sub(bottom, top), op('i32.shr_u', sub(right, left), Math.log2(BYTES)));
        pooling.emit(fn, planes, {
          result: { offset: result, shift: 0 },
          corner: fn.let(add(firstLine, left)),
          area: op('f32x4.convert_i32x4_s', op('i32x4.splat', pixels)),
          eachPixel(body, afterRow) {
            const line = fn.let(firstLine);
            fn.repeat(() => {
              const offset = fn.let(add(line, left));
              if (columns) for (let j = 0; j < columns; j++) body({ offset, shift: BYTES * j });
              else fn.for(offset, add(line, right), BYTES, (each) => body({ offset: each, shift: 0 }));
              afterRow?.();
              fn.increment(line, word('width'));
              return less(line, endLine);
            });
          },
        });
        fn.increment(result, BYTES);
      });
    });
  });
}

/** The launch of a pooling kernel. Its words measure across a row in bytes, and down a plane in rows. */
export function launchOf<Name extends string>(pooling: Pooling<Name>, at: Windows, mode: ArgMode): Launch {
  const { height, outHeight, outWidth, windowHeight, strideY, padTop } = at;
  const planes = at.batch * at.channels;
  const padded = at.padTop + at.padLeft + at.padBottom + at.padRight > 0;
  const columns = padded || at.windowWidth > UNROLLED ? 0 : at.windowWidth;
  return {
    key: `${pooling.key} ${padded} ${columns}`,
    addresses: Object.keys(pooling.arguments),
    words: {
      height,
      outHeight,
      outWidth,
      windowHeight,
      strideY,
      padTop,
      width: BYTES * at.width,
      windowWidth: BYTES * at.windowWidth,
      strideX: BYTES * at.strideX,
      padLeft: BYTES * at.padLeft,
      images: BYTES * height * at.width,
      pooled: BYTES * outHeight * outWidth,
      assigns: Number(mode === 'assign'),
      lastPlane: planes - 1,
    },
    tasks: Math.ceil(planes / LANES.length),
    work: 8 * planes * outHeight * outWidth * windowHeight * at.windowWidth,
    emit: (fn) => emitWalk(fn, pooling, padded, columns),
  };
}
