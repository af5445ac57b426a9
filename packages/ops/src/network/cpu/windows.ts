// The walk over pooling windows. The lanes are four planes, so they share every bound and step, whatever the geometry.
// Where four windows side by side are alike and close, the lanes are those instead, and whole vectors are loaded.
import type { ArgMode } from '@opyard/core';
import { EACH_LANE, LANES, add, atLeast, less, load, min, mul, op, select, shuffle, splat, sub } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Launch, Local } from '@opyard/cpu';
import { isPadded, type Windows } from '../windows.js';

const BYTES = 4;
/** A window's rows are unrolled up to this width, if no padding shortens them. */
const UNROLLED = 8;

/** A place in a plane, in bytes. Cells that differ only in `shift` share their address arithmetic. */
export interface Cell {
  readonly offset: Local;
  readonly shift: number;
}

/** The same cell of four planes of a float32 tensor. */
class Planes {
  constructor(
    protected readonly fn: FunctionBuilder,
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
    for (const lane of EACH_LANE)
      this.fn.store('v128.store32_lane', add(this.starts[lane]!, offset), values, shift, lane);
  }
}

/** The same cell of four windows of one plane, which are `stride` cells apart: 1 or 2. */
class AdjacentWindows extends Planes {
  constructor(
    fn: FunctionBuilder,
    start: Local,
    private readonly stride: number,
  ) {
    super(fn, [start]);
  }

  override load({ offset, shift }: Cell): Expr {
    const vector = (cell: number) => load('v128.load', add(this.starts[0]!, offset), shift + BYTES * cell);
    return this.stride === 1 ? vector(0) : shuffle(vector(0), vector(3), [0, 2, 5, 7]);
  }

  override store({ offset, shift }: Cell, values: Local): void {
    this.fn.store('v128.store', add(this.starts[0]!, offset), values, shift);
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
  readonly arguments: Readonly<Record<Name, 'images' | 'pooled'>>;
  /** The output that windows add to, if they do not each store their own result. */
  readonly sums?: Name;
  emit(fn: FunctionBuilder, planes: Record<Name, Planes>, window: Window): void;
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

/** All that the code of a walk depends on. */
interface Walk<Name extends string> {
  readonly pooling: Pooling<Name>;
  readonly padded: boolean;
  /** The width that a window's rows are unrolled to, or 0. */
  readonly columns: number;
  /** The stride of the windows that are the lanes, or 0 if planes are. */
  readonly laneStride: number;
}

function emitWalk<Name extends string>(
  fn: FunctionBuilder,
  { pooling, padded, columns, laneStride }: Walk<Name>,
): void {
  const word = (name: string) => fn.word(name);
  /** The part of window number `i` that lies within an axis, as its first cell and the one past its last. */
  function clipped(i: Expr, stride: string, pad: string, window: string, length: string): [Local, Local] {
    const first = fn.let(sub(mul(i, word(stride)), word(pad)));
    const end = fn.let(add(first, word(window)));
    if (!padded) return [first, end];
    return [fn.let(select(op('i32.lt_s', first, 0), 0, first)), fn.let(min(end, word(length)))];
  }

  fn.for(fn.from, fn.to, 1, (task) => {
    // Past the last plane the lanes repeat it. All lanes load before any stores, so they only store the same values again.
    const numbers = laneStride
      ? [task]
      : EACH_LANE.map((lane) => fn.let(min(add(mul(task, LANES), lane), word('lastPlane'))));
    const planes = {} as Record<Name, Planes>;
    for (const [name, size] of Object.entries<string>(pooling.arguments)) {
      const starts = numbers.map((plane) => fn.let(add(word(name), mul(plane, word(size)))));
      planes[name as Name] = laneStride ? new AdjacentWindows(fn, starts[0]!, laneStride) : new Planes(fn, starts);
    }
    const { sums } = pooling;
    if (sums) fn.if(word('assigns'), () => clear(fn, planes[sums]));
    fn.for(0, word('outHeight'), 1, (row) => {
      const [top, bottom] = clipped(row, 'strideY', 'padTop', 'windowHeight', 'height');
      const [firstLine, endLine] = [top, bottom].map((y) => fn.let(mul(y, word('width')))) as [Local, Local];
      const firstResult = fn.let(mul(row, word('outWidth')));
      fn.for(0, word('outWidth'), laneStride ? LANES : 1, (next) => {
        // The last four windows of a row may include some of the four before.
        const column = laneStride ? fn.let(min(next, sub(word('outWidth'), LANES))) : next;
        const [left, right] = clipped(column, 'strideX', 'padLeft', 'windowWidth', 'width');
        const pixels = mul(sub(bottom, top), op('i32.shr_u', sub(right, left), Math.log2(BYTES)));
        pooling.emit(fn, planes, {
          result: { offset: fn.let(mul(add(firstResult, column), BYTES)), shift: 0 },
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
      });
    });
  });
}

/** The launch of a pooling kernel. Its words measure across a row in bytes, and down a plane in rows. */
export function launchOf<Name extends string>(pooling: Pooling<Name>, at: Windows, mode: ArgMode): Launch<Walk<Name>> {
  const { height, outHeight, outWidth, windowHeight, strideY, padTop } = at;
  const planes = at.batch * at.channels;
  const padded = isPadded(at);
  const columns = padded || at.windowWidth > UNROLLED ? 0 : at.windowWidth;
  const laneStride = !padded && !pooling.sums && at.strideX <= 2 && outWidth >= LANES ? at.strideX : 0;
  return {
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
    tasks: laneStride ? planes : Math.ceil(planes / LANES),
    work: 8 * planes * outHeight * outWidth * windowHeight * at.windowWidth,
    emit: emitWalk,
    variant: { pooling, padded, columns, laneStride },
  };
}
