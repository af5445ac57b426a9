// The gradient of filters, one plane at a time: each tap's is the dot product of dy with what that tap read.
import { bytesOf, sizeOf } from '@opyard/core';
import {
  LANES,
  add,
  blend,
  inLocals,
  laneNumbers,
  less,
  loadDense,
  min,
  mul,
  multiplyAdd,
  op,
  pick,
} from '@opyard/cpu';
import { scatter, storeDense, sub, vectorShapeOf, zeros } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Lanes, Launch } from '@opyard/cpu';
import type { Geometry } from '../geometry.js';
import { BAND_BYTES, bandWords, copyBand, kindOfWindow, loadTap, type Window, type WindowKind } from './band.js';

/** The taps that share each load of dy. */
const TAPS = 3;
/** The bands are summed in parts, until there are about this many tasks. */
const TASKS = 64;
/** The totals of this many taps fit in the scratch, after the band. */
export const MAX_TAPS = 2 ** 13;

function emit(fn: FunctionBuilder, window: WindowKind): void {
  const { element } = window;
  const [bytes, shape] = [bytesOf(element), vectorShapeOf(element)];
  const word = (name: string) => fn.word(name);
  const totalOf = (tap: Expr) => add(add(fn.scratch, BAND_BYTES), mul(tap, LANES * bytes));
  const plus = (a: Lanes, b: Lanes) => a.map((each, i) => op(`${shape}.add`, each, b[i]!));
  const rest = fn.let(op('i32.and', word('outWidth'), LANES - 1));
  const real = fn.let(op('i32x4.lt_u', laneNumbers(fn), op('i32x4.splat', rest)));

  /** Adds to the totals of a few taps from `first` on. Those past the last tap repeat it, into totals that nothing reads. */
  function dots(first: Expr, gradient: Expr, rows: Expr): void {
    const corners = Array.from({ length: TAPS }, (_, i) => {
      const [down, across] = fn.unravel(min(add(first, i), sub(word('taps'), 1)), [0, word('filterWidth')]);
      return fn.let(
        add(mul(mul(down!, word('dilationY')), word('pitch')), mul(mul(across!, word('dilationX')), bytes)),
      );
    });
    // Two sets of sums, so that an addition need not wait for the one before.
    const sums = [0, 1].map(() => corners.map(() => inLocals(fn, zeros(element))));
    const dy = fn.let(gradient);
    fn.for(0, rows, 1, (row) => {
      const x = fn.let(add(fn.scratch, mul(mul(row, word('strideY')), word('pitch'))));
      const end = fn.let(add(dy, mul(word('outWidth'), bytes)));
      function step(groups: number, mask = (value: Lanes) => value): void {
        const addresses = corners.map((corner) => fn.let(add(x, corner)));
        sums.slice(0, groups).forEach((set, group) => {
          const factor = inLocals(fn, mask(loadDense(fn, element, dy, group * LANES * bytes)));
          set.forEach((sum, tap) =>
            mask(loadTap(fn, window, addresses[tap]!, group)).forEach((cells, i) =>
              fn.set(sum[i]!, multiplyAdd(shape, factor[i]!, cells, sum[i]!)),
            ),
          );
        });
        fn.increment(dy, groups * LANES * bytes);
        fn.increment(x, mul(word('strideX'), groups * LANES * bytes));
      }
      const hasRoom = (groups: number) => less(add(dy, groups * LANES * bytes - 1), end);
      fn.while(hasRoom(2), () => step(2));
      fn.if(hasRoom(1), () => step(1));
      fn.if(rest, () => step(1, (value) => blend(real, value, zeros(element))));
      fn.set(dy, end);
    });
    corners.forEach((_, tap) => {
      const total = fn.let(totalOf(add(first, tap)));
      storeDense(fn, element, plus(loadDense(fn, element, total), plus(sums[0]![tap]!, sums[1]![tap]!)), total);
    });
  }

  fn.for(fn.from, fn.to, 1, (task) => {
    const [part, filter, channel] = fn.unravel(task, [0, word('filters'), word('groupChannels')]);
    const source = fn.let(add(mul(op('i32.div_u', filter!, word('groupFilters')), word('groupChannels')), channel!));
    fn.for(0, word('taps'), 1, (tap) => storeDense(fn, element, zeros(element), fn.let(totalOf(tap))));
    const start = fn.let(mul(part!, word('partBands')));
    fn.for(start, min(add(start, word('partBands')), word('allBands')), 1, (band) => {
      const [image, index] = fn.unravel(band, [0, word('bands')]);
      const first = fn.let(mul(index!, word('bandRows')));
      const rows = fn.let(min(word('bandRows'), sub(word('outHeight'), first)));
      const cells = mul(mul(add(mul(image!, word('channels')), source), word('height')), word('width'));
      copyBand(fn, window, fn.let(add(word('x'), mul(cells, bytes))), first, rows);
      const line = add(mul(add(mul(image!, word('filters')), filter!), word('outHeight')), first);
      const gradient = fn.let(add(word('dy'), mul(mul(line, word('outWidth')), bytes)));
      fn.for(0, word('taps'), TAPS, (tap) => dots(tap, gradient, rows));
    });
    fn.for(0, word('taps'), 1, (tap) => {
      const four = inLocals(fn, loadDense(fn, element, fn.let(totalOf(tap))));
      const two = inLocals(fn, plus(four, pick(four, four, [2, 3, 2, 3])));
      const address = add(word('partials'), mul(add(mul(task, word('taps')), tap), bytes));
      scatter(fn, element, plus(two, pick(two, two, [1, 1, 1, 1])), [address]);
    });
  });
}

/** The kernel that gives `parts` partial gradients. It takes the addresses of dy, x and those. */
export function tapSums(window: Window, geometry: Geometry): Launch<WindowKind> & { readonly parts: number } {
  const words = bandWords(window)!;
  const planes = geometry.filters * geometry.groupChannels;
  const allBands = geometry.batch * words.bands;
  const partBands = Math.min(256, Math.ceil(allBands / Math.ceil(TASKS / planes)));
  const parts = Math.ceil(allBands / partBands);
  const taps = window.filterHeight * window.filterWidth;
  return {
    addresses: ['dy', 'x', 'partials'],
    words: { ...geometry, ...words, taps, allBands, partBands },
    parts,
    tasks: parts * planes,
    work: sizeOf([planes, geometry.batch, window.outHeight, window.outWidth, taps + 4]),
    emit,
    variant: kindOfWindow(window),
  };
}
