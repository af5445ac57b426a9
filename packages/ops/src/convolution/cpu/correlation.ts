// Slides filters over planes one at a time, with the lanes along the rows. It is Conv, and the gradient of its images.
import { bytesOf, sizeOf } from '@opyard/core';
import {
  LANES,
  add,
  atLeast,
  inLocals,
  less,
  loadDense,
  loadSplat,
  min,
  mul,
  multiplyAdd,
  op,
  vectorShapeOf,
} from '@opyard/cpu';
import { storeDense, storeFirst, sub, zeros } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Lanes, Launch, Local } from '@opyard/cpu';
import { tileColumns } from '../../products/cpu/contraction.js';
import { TILE, bandWords, copyBand, kindOfWindow, loadTap, type Window, type WindowKind } from './band.js';

/** In each image and group, each of `targets` planes of the result sums over `sources` planes. */
export interface Correlation {
  readonly batch: number;
  readonly groups: number;
  readonly targets: number;
  readonly sources: number;
  /** How many filters lie between those of neighbouring targets, and of neighbouring sources. */
  readonly targetStride: number;
  readonly sourceStride: number;
  /** Whether the taps are read backwards. */
  readonly flipped: boolean;
  readonly accumulates: boolean;
}

function emit(fn: FunctionBuilder, window: WindowKind): void {
  const { element } = window;
  const [bytes, shape, width] = [bytesOf(element), vectorShapeOf(element), tileColumns(element)];
  const word = (name: string) => fn.word(name);
  const rowStep = fn.let(mul(word('pitch'), word('strideY')));

  /** The sums of a tile, by row and by group of four columns. */
  function tile(corner: Expr, filter: Expr): Local[][][] {
    const sums = Array.from({ length: TILE.rows }, () =>
      Array.from({ length: width / LANES }, () => inLocals(fn, zeros(element))),
    );
    const [weight, offset, left] = [fn.let(filter), fn.let(corner), fn.let(word('filterWidth'))];
    const end = fn.let(add(filter, mul(word('taps'), word('tapStep'))));
    fn.repeat(() => {
      const factor = fn.let(loadSplat(fn, element, weight)[0]!);
      const address = fn.let(offset);
      for (const row of sums) {
        row.forEach((sum, group) =>
          loadTap(fn, window, address, group).forEach((cells, i) =>
            fn.set(sum[i]!, multiplyAdd(shape, factor, cells, sum[i]!)),
          ),
        );
        fn.increment(address, rowStep);
      }
      fn.increment(offset, word('across'));
      fn.increment(left, -1);
      fn.if(op('i32.eqz', left), () => {
        fn.increment(offset, word('down'));
        fn.set(left, word('filterWidth'));
      });
      fn.increment(weight, word('tapStep'));
      return op('i32.ne', weight, end);
    });
    return sums;
  }

  function write(address: Expr, sum: readonly Local[], count: Expr, accumulates: Expr): void {
    const plus = (old: Lanes) => sum.forEach((each, i) => fn.set(each, op(`${shape}.add`, old[i]!, each)));
    fn.if(accumulates, () => plus(loadDense(fn, element, address)));
    fn.if(
      atLeast(count, LANES),
      () => storeDense(fn, element, sum, address),
      () => storeFirst(fn, element, sum, address, count),
    );
  }

  function band(target: Expr, filter: Expr, rows: Expr, accumulates: Expr): void {
    const columns = word('outWidth');
    fn.for(0, rows, TILE.rows, (row) =>
      fn.for(0, columns, width, (column) => {
        const corner = add(fn.scratch, add(mul(row, rowStep), mul(mul(column, word('strideX')), bytes)));
        tile(corner, filter).forEach((groups, i) =>
          groups.forEach((sum, group) => {
            const at = add(column, group * LANES);
            fn.if(op('i32.and', less(add(row, i), rows), less(at, columns)), () => {
              const address = fn.let(add(target, mul(add(mul(add(row, i), columns), at), bytes)));
              write(address, sum, fn.let(sub(columns, at)), accumulates);
            });
          }),
        );
      }),
    );
  }

  fn.for(fn.from, fn.to, 1, (task) => {
    const [image, group, target, index] = fn.unravel(task, [0, word('groups'), word('targets'), word('bands')]);
    const first = fn.let(mul(index!, word('bandRows')));
    const rows = fn.let(min(word('bandRows'), sub(word('outHeight'), first)));
    const plane = (count: string, within: Expr) =>
      add(mul(add(mul(image!, word('groups')), group!), word(count)), within);
    const line = add(mul(plane('targets', target!), word('outHeight')), first);
    const result = fn.let(add(word('result'), mul(mul(line, word('outWidth')), bytes)));
    fn.for(0, word('sources'), 1, (source) => {
      const cells = mul(mul(plane('sources', source), word('height')), word('width'));
      copyBand(fn, window, fn.let(add(word('planes'), mul(cells, bytes))), first, rows);
      const filters = [
        mul(group!, mul(word('targets'), word('sources'))),
        mul(target!, word('targetStride')),
        mul(source, word('sourceStride')),
      ].reduce(add);
      const filter = add(word('filters'), mul(add(mul(filters, word('taps')), word('firstTap')), bytes));
      band(result, fn.let(filter), rows, fn.let(op('i32.or', source, word('accumulates'))));
    });
  });
}

/** The kernel of a correlation whose bands fit. It takes the addresses of the planes, the filters and the result. */
export function correlation(window: Window, { flipped, accumulates, ...counts }: Correlation): Launch<WindowKind> {
  const bytes = bytesOf(window.element);
  const words = bandWords(window)!;
  const taps = window.filterHeight * window.filterWidth;
  const across = window.dilationX * bytes;
  const planes = counts.batch * counts.groups * counts.targets;
  return {
    addresses: ['planes', 'filters', 'result'],
    words: {
      ...words,
      ...counts,
      taps,
      firstTap: flipped ? taps - 1 : 0,
      tapStep: flipped ? -bytes : bytes,
      across,
      down: window.dilationY * words.pitch - window.filterWidth * across,
      accumulates: Number(accumulates),
    },
    tasks: planes * words.bands,
    work: sizeOf([planes, counts.sources, window.outHeight, window.outWidth, taps + 4]),
    emit,
    variant: kindOfWindow(window),
  };
}
