// A contraction is a matrix product whose rows, columns and depth each run over several strided axes. That covers any
// view, transpose or batch of a MatMul, and a convolution too: its im2col matrix is only a way to index the image.
import { bytesOf, sizeOf } from '@opyard/core';

/** The types that products are accumulated in. Unsigned integers wrap alike. */
export type Element = 'float32' | 'float64' | 'int32' | 'int64';

/** An axis, with its stride in each of the factors `a` and `b` and in the result `c`, in cells. */
export interface Axis {
  readonly length: number;
  readonly a: number;
  readonly b: number;
  readonly c: number;
}

/** `c[batch, row, column]` gets the sum over the depth of `a[batch, row, depth] * b[batch, depth, column]`. */
export interface Contraction {
  readonly element: Element;
  readonly batch: readonly Axis[];
  readonly rows: readonly Axis[];
  /** The lanes lie along these, so it is best if they are dense in `c`. */
  readonly columns: readonly Axis[];
  readonly depth: readonly Axis[];
  readonly mode: 'assign' | 'add' | 'subtract';
  /** Given if different rows add to the same cells of `c`. Only runs of this many columns are then independent. */
  readonly overlapping?: number;
}

/** How a contraction is cut up. A task does a span of each index, in blocks that are packed into its scratch. */
export interface Blocking {
  readonly span: Readonly<Record<Index, number>>;
  readonly block: Readonly<Record<Index, number>>;
}

/** The three indices of a matrix product. */
export type Index = 'rows' | 'columns' | 'depth';

/** The rows of a tile of registers. */
export const TILE_ROWS = 4;
/** Two vectors. With four rows the accumulators and the operands just fill the registers of an x86 processor. */
export const tileColumns = (element: Element) => 32 / bytesOf(element);

/** The largest blocks. One of `b` stays in the second-level cache while tiles of `a` pass over it. */
export const MAX_BLOCK = { rows: 64, columns: 256, depth: 256 };
/** Spans are cut no shorter than this, since each task packs its own operands. */
const MIN_SPAN = 32;
const COMFORTABLE_SPAN = 256;
const MIN_DEPTH_SPAN = 1024;
/** A result is split along the depth until there are this many tasks. */
const DEPTH_TASKS = 32;
/** Where the cuts change the order of the sums, they are made for this many threads, however many there are. */
const NOMINAL_THREADS = 8;

/** How many points some axes have. */
export const lengthOf = (axes: readonly Axis[]) => sizeOf(axes.map(({ length }) => length));

/** The length of each part when `length` is cut into even parts of about `most`, rounded up to `multiple`. */
const evenPart = (length: number, most: number, multiple: number) =>
  Math.ceil(length / Math.ceil(length / most) / multiple) * multiple;

/** An axis that has a stride only in the operands that are named. */
export const axis = (length: number, strides: Partial<Axis>): Axis => ({ length, a: 0, b: 0, c: 0, ...strides });

/** The same walk in as few axes as possible, but at least one. */
export function merged(axes: readonly Axis[]): Axis[] {
  const kept: Axis[] = [];
  for (const inner of axes.filter(({ length }) => length !== 1)) {
    const outer = kept.at(-1);
    const joins = outer && (['a', 'b', 'c'] as const).every((side) => outer[side] === inner[side] * inner.length);
    kept.push(joins ? { ...inner, length: inner.length * kept.pop()!.length } : inner);
  }
  return kept.length > 0 ? kept : [axis(1, {})];
}

/** The same contraction with the roles of `a` and `b`, and so of rows and columns, exchanged. */
export function swapped({ batch, rows, columns, depth, ...rest }: Contraction): Contraction {
  const swap = (axes: readonly Axis[]) => axes.map((each) => ({ ...each, a: each.b, b: each.a }));
  return { ...rest, batch: swap(batch), rows: swap(columns), columns: swap(rows), depth: swap(depth) };
}

/** Roughly the cycles that a contraction takes for each batch, apart from packing, to choose between two forms. */
export function cyclesOf({ element, rows, columns, depth }: Contraction): number {
  const tiles = Math.ceil(lengthOf(rows) / TILE_ROWS) * Math.ceil(lengthOf(columns) / tileColumns(element));
  const { c, length } = merged(columns).at(-1)!;
  const store = c === 1 && length >= 4 ? 10 : 40;
  return tiles * (4 * lengthOf(depth) + store * Math.ceil(lengthOf(depth) / MAX_BLOCK.depth));
}

/** How long a part of the depth one task should sum, so that a small result still keeps many threads busy. */
export function depthSpanOf({ batch, rows, columns, depth }: Contraction): number {
  const tasks = lengthOf(batch) * Math.ceil((lengthOf(rows) * lengthOf(columns)) / 2 ** 15);
  const parts = Math.max(1, Math.min(Math.floor(DEPTH_TASKS / tasks), Math.floor(lengthOf(depth) / MIN_DEPTH_SPAN)));
  return evenPart(lengthOf(depth), lengthOf(depth) / parts, 4);
}

/** Cuts rows and columns into spans until the threads have enough tasks. The order of no sum depends on `threads`. */
export function blockingOf(contraction: Contraction, depthSpan: number, threads: number): Blocking {
  const { element, overlapping } = contraction;
  const [rows, columns] = [lengthOf(contraction.rows), lengthOf(contraction.columns)];
  const maxColumns = (MAX_BLOCK.columns * 4) / bytesOf(element);
  const others = lengthOf(contraction.batch) * Math.ceil(lengthOf(contraction.depth) / depthSpan);
  const span = {
    rows,
    columns: evenPart(columns, maxColumns, overlapping ?? tileColumns(element)),
    depth: depthSpan,
  };
  const tasks = () => others * Math.ceil(rows / span.rows) * Math.ceil(columns / span.columns);
  const halved = (index: 'rows' | 'columns', multiple: number) =>
    evenPart(index === 'rows' ? rows : columns, Math.ceil(span[index] / 2), multiple);
  if (overlapping) {
    while (tasks() < 2 * NOMINAL_THREADS && span.columns >= 2 * Math.max(overlapping, MIN_SPAN))
      span.columns = halved('columns', overlapping);
  } else {
    const longest = () => Math.max(span.rows, span.columns);
    while (longest() >= 2 * MIN_SPAN && tasks() < (threads - 1) * (longest() > COMFORTABLE_SPAN ? 16 : 4)) {
      if (span.rows >= span.columns) span.rows = halved('rows', TILE_ROWS);
      else span.columns = halved('columns', tileColumns(element));
    }
  }
  const block = {
    rows: MAX_BLOCK.rows,
    columns: evenPart(span.columns, maxColumns, tileColumns(element)),
    depth: evenPart(depthSpan, MAX_BLOCK.depth, 4),
  };
  return { span, block };
}
