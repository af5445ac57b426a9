// The two transforms of Winograd's F(2x2, 3x3), on float32, for four tiles of a row at a time.
// A tile is 2x2 results, which read 4x4 pixels. Tiles are numbered along each line, and lines down each image in turn.
// Transformed, they are 16 terms each, and lie as [channels, 16, step].
import { add, less, load, min, mul, op, select, shuffle, splat, sub, v128 } from '@opyard/cpu';
import type { Expr, FunctionBuilder, Local } from '@opyard/cpu';

/** How many terms a tile has. */
export const TERMS = 16;

const FOUR = [0, 1, 2, 3];
const plus = (a: Expr, b: Expr) => op('f32x4.add', a, b);
const minus = (a: Expr, b: Expr) => op('f32x4.sub', a, b);

/** Along one axis: four pixels as four terms, and four terms as two results. */
const toTerms = ([a, b, c, d]: Expr[]) => [minus(a!, c!), plus(b!, c!), minus(c!, b!), minus(b!, d!)];
const toResults = ([a, b, c, d]: Expr[]) => [plus(plus(a!, b!), c!), minus(minus(b!, c!), d!)];

/** Visits the lines from `first` to before `last` of each task's channel, with the address of the line's first term. */
function eachLine(fn: FunctionBuilder, visit: (plane: Local, top: Local, terms: Local) => void): void {
  fn.for(fn.from, fn.to, 1, (channel) => {
    const terms = fn.let(add(fn.word('terms'), mul(mul(channel, TERMS), fn.word('step'))));
    fn.for(fn.word('first'), fn.word('last'), 1, (line) => {
      const [image, down] = fn.unravel(line, [0, fn.word('down')]);
      const size = mul(mul(fn.word('height'), fn.word('width')), 4);
      const plane = fn.let(add(fn.word('images'), mul(add(mul(image!, fn.word('channels')), channel), size)));
      visit(plane, fn.let(mul(down!, 2)), terms);
      fn.increment(terms, mul(fn.word('across'), 4));
    });
  });
}

/**
 * From images to terms. Loads run a few pixels past the ends of a row, and masks make those zeros. Stores run up to
 * three tiles past the end of a line, where the next line overwrites them.
 */
export function emitTerms(fn: FunctionBuilder): void {
  const OFFSETS = [0, 4, 2, 6];
  const [width, step] = [fn.word('width'), fn.word('step')];
  const widths = fn.let(op('i32x4.splat', width));
  const columns = OFFSETS.map((offset) => fn.let(v128(Int32Array.from(FOUR, (i) => offset + i))));
  eachLine(fn, (plane, top, terms) => {
    const rows = FOUR.map((i) => {
      const row = fn.let(sub(add(top, i), fn.word('padTop')));
      return fn.let(select(less(row, fn.word('height')), add(plane, mul(mul(row, width), 4)), fn.word('zeros')));
    });
    fn.for(0, fn.word('across'), 4, (tile) => {
      const left = fn.let(sub(mul(tile, 2), fn.word('padLeft')));
      const [lefts, starts] = [fn.let(op('i32x4.splat', left)), rows.map((row) => fn.let(add(row, mul(left, 4))))];
      const pieces = OFFSETS.map((offset, k) => {
        const inside = fn.let(op('i32x4.lt_u', op('i32x4.add', lefts, columns[k]!), widths));
        const pixels = starts.map((start) => fn.let(load('v128.load', start, 4 * offset)));
        return toTerms(pixels).map((term) => fn.let(op('v128.and', term, inside)));
      });
      const at = fn.let(add(terms, mul(tile, 4)));
      for (const i of FOUR) {
        const everyOther = (k: number, odd: number) =>
          fn.let(shuffle(pieces[k]![i]!, pieces[k + 1]![i]!, [odd, 2 + odd, 4 + odd, 6 + odd]));
        for (const term of toTerms([everyOther(0, 0), everyOther(0, 1), everyOther(2, 0), everyOther(2, 1)])) {
          fn.store('v128.store', at, term);
          fn.increment(at, step);
        }
      }
    });
  });
}

/** From terms to results. If one is an infinity or NaN, it sets the word at `alarm`. */
export function emitResults(fn: FunctionBuilder): void {
  const [rowBytes, step] = [fn.let(mul(fn.word('width'), 4)), fn.word('step')];
  // x - x has no bit set if x is finite.
  const marks = fn.let(splat(fn, 0));
  const mark = (value: Expr) => fn.set(marks, op('v128.or', marks, minus(value, value)));

  function storeEight(address: Expr, room: Expr, halves: readonly Local[]): void {
    const whole = () => halves.forEach((half, i) => (fn.store('v128.store', address, half, 16 * i), mark(half)));
    fn.if(less(28, room), whole, () => {
      halves.forEach((half, i) => fn.store('v128.store', fn.scratch, half, 16 * i));
      fn.for(0, room, 4, (at) => {
        const value = fn.let(load('v128.load32_splat', add(fn.scratch, at)));
        fn.store('v128.store32_lane', add(address, at), value, 0, 0);
        mark(value);
      });
    });
  }

  eachLine(fn, (plane, top, terms) => {
    const [row, rows] = [fn.let(add(plane, mul(top, rowBytes))), fn.let(min(2, sub(fn.word('height'), top)))];
    fn.for(0, fn.word('across'), 4, (tile) => {
      const at = fn.let(add(terms, mul(tile, 4)));
      const next = () => {
        const term = fn.let(load('v128.load', at));
        fn.increment(at, step);
        return term;
      };
      const pairs = FOUR.map(() => toResults(FOUR.map(next)).map((each) => fn.let(each)));
      const [even, odd] = [0, 1].map((j) => toResults(pairs.map((pair) => pair[j]!)).map((each) => fn.let(each)));
      const left = fn.let(mul(tile, 8));
      for (const i of [0, 1]) {
        const halves = [0, 2].map((k) => fn.let(shuffle(even![i]!, odd![i]!, [k, k + 4, k + 1, k + 5])));
        fn.if(less(i, rows), () =>
          storeEight(fn.let(add(add(row, left), mul(rowBytes, i))), fn.let(sub(rowBytes, left)), halves),
        );
      }
    });
  });
  fn.if(op('v128.any_true', marks), () => fn.store('i32.store', fn.word('alarm'), 1));
}
