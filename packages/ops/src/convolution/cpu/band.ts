// A band of rows of one image plane, copied into the thread's scratch with its padding, so that no tap needs a test.
import { bytesOf } from '@opyard/core';
import { EACH_LANE, LANES, SCRATCH_BYTES, add, gather, inLocals, less, loadDense, mul, op, pick } from '@opyard/cpu';
import { roundUp, storeDense, sub, zeros } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Lanes } from '@opyard/cpu';
import type { Element } from '../../products/cpu/contraction.js';

/** A filter that slides over a plane. Before that, `spread` moves the plane's cells apart, with zeros between them. */
export interface Window {
  readonly element: Element;
  readonly height: number;
  readonly width: number;
  readonly outHeight: number;
  readonly outWidth: number;
  readonly filterHeight: number;
  readonly filterWidth: number;
  readonly padTop: number;
  readonly padLeft: number;
  readonly strideY: number;
  readonly strideX: number;
  readonly dilationY: number;
  readonly dilationX: number;
  readonly spreadY: number;
  readonly spreadX: number;
}

/**
 * Results are computed in tiles of this many rows, and of at most this many columns. Engines issue all of a tap's loads
 * first, so with four rows those and the sums no longer fit the registers of an x86 processor.
 */
export const TILE = { rows: 3, columns: 8 };
/** The part of the scratch that a band may take. */
export const BAND_BYTES = SCRATCH_BYTES / 2;
/** What fits in the first-level cache. */
const COMFORTABLE_BYTES = 2 ** 14;

/** The words that describe a window and its bands, or undefined if even the lowest band does not fit. */
export function bandWords({ element, ...window }: Window) {
  const { outHeight, strideY, strideX } = window;
  const read = roundUp(window.outWidth, TILE.columns) * strideX + (window.filterWidth - 1) * window.dilationX;
  const written = window.padLeft + roundUp(window.width, LANES) * window.spreadX;
  const pitch = (roundUp(Math.max(read, written), LANES) + LANES) * bytesOf(element);
  /** The rows that the first row of results reads. */
  const span = (window.filterHeight - 1) * window.dilationY + 1;
  const most = roundUp(Math.max(COMFORTABLE_BYTES / pitch, 2 * span) / strideY, TILE.rows);
  const bandRows = roundUp(outHeight / Math.ceil(outHeight / most), TILE.rows);
  if ((span + bandRows * strideY + 1) * pitch > BAND_BYTES) return undefined;
  return { ...window, pitch, span, bandRows, bands: Math.ceil(outHeight / bandRows) };
}

/** All of a window that code is specialised for. Every stride above 2 counts as 3. */
export type WindowKind = Pick<Window, 'element' | 'strideX' | 'spreadX'>;

/** The kind of a window. */
export const kindOfWindow = ({ element, strideX, spreadX }: Window): WindowKind => ({
  element,
  strideX: Math.min(strideX, 3),
  spreadX,
});

/** Emits the copy of the rows of `plane` that `rows` rows of results read, from the `first` on. */
export function copyBand(
  fn: FunctionBuilder,
  { element, spreadX }: WindowKind,
  plane: Expr,
  first: Expr,
  rows: Expr,
): void {
  const bytes = bytesOf(element);
  const [pitch, width] = [fn.word('pitch'), fn.word('width')];
  const zero = zeros(element);
  const clear = (from: Expr, to: Expr) => fn.for(from, to, LANES * bytes, (at) => storeDense(fn, element, zero, at));

  function copy(source: Expr, line: Expr): void {
    const target = fn.let(add(line, mul(fn.word('padLeft'), bytes)));
    const end = fn.let(add(target, mul(width, spreadX * bytes)));
    clear(line, target);
    fn.for(source, add(source, mul(width, bytes)), LANES * bytes, (at) => {
      const cells = inLocals(fn, loadDense(fn, element, at));
      const groups = spreadX === 1 ? [cells] : [0, 2].map((i) => pick(cells, zero, [i, 4, i + 1, 5]));
      groups.forEach((group, i) => storeDense(fn, element, group, target, i * LANES * bytes));
      fn.increment(target, spreadX * LANES * bytes);
    });
    clear(end, add(line, pitch));
  }

  const top = fn.let(sub(mul(first, fn.word('strideY')), fn.word('padTop')));
  fn.for(0, add(mul(sub(rows, 1), fn.word('strideY')), fn.word('span')), 1, (i) => {
    const line = fn.let(add(fn.scratch, mul(i, pitch)));
    // The spread is 1 or 2. A row above the plane is a large unsigned number.
    const odd = sub(fn.word('spreadY'), 1);
    const row = fn.let(op('i32.shr_u', add(top, i), odd));
    fn.if(
      op('i32.and', less(row, fn.word('height')), op('i32.eqz', op('i32.and', add(top, i), odd))),
      () => copy(fn.let(add(plane, mul(mul(row, width), bytes))), line),
      () => clear(line, add(line, pitch)),
    );
  });
}

/** What one tap reads for the `group`th four results from the one that reads `address`. */
export function loadTap(fn: FunctionBuilder, { element, strideX }: WindowKind, address: Expr, group: number): Lanes {
  const bytes = bytesOf(element);
  const dense = (i: number) => loadDense(fn, element, address, i * LANES * bytes);
  if (strideX === 1) return dense(group);
  if (strideX === 2) return pick(dense(2 * group), dense(2 * group + 1), [0, 2, 4, 6]);
  const lanes = EACH_LANE.map((lane) => add(address, mul(fn.word('strideX'), (group * LANES + lane) * bytes)));
  return gather(fn, element, lanes);
}
