// The code of Winograd's F(2x2, 3x3). A tile is 2x2 results, which read 4x4 pixels, and a vector's lanes are a strip of four
// tiles side by side. A task takes two strips from pixels to terms, through 16 products, to results, all in its scratch.
import {
  EACH_LANE as FOUR,
  add,
  inLocals,
  less,
  load,
  min,
  mul,
  multiplyAdd,
  op,
  shuffle,
  splat,
  sub,
} from '@opyard/cpu';
import type { Expr, FunctionBuilder, Local } from '@opyard/cpu';

/** The terms of a tile, or of a filter. */
export const TERMS = 16;
/** The results along a strip. */
export const STRIP = 8;
/** The filters whose sums for two strips just fill the registers. */
export const PANEL = 4;

const BOTH = [0, 1];
/** The bytes of one term of both strips. The scratch holds sums as [term, filter], and then terms as [term, channel]. */
const PAIR = 32;
const SUMS_BYTES = TERMS * PANEL * PAIR;

const plus = (a: Expr, b: Expr) => op('f32x4.add', a, b);
const minus = (a: Expr, b: Expr) => op('f32x4.sub', a, b);

/** Where a strip starts in the first channel of the padded images and of the results, and how much of it is inside those. */
function locate(fn: FunctionBuilder, strip: Expr) {
  const [image, down, across] = fn.unravel(strip, [0, fn.word('down'), fn.word('across')]);
  const [top, left] = [fn.let(mul(down!, 2)), fn.let(mul(across!, 4 * STRIP))];
  const within = (side: string) =>
    fn.let(add(add(fn.word(side), mul(image!, fn.word(`${side}Image`))), add(mul(top, fn.word(`${side}Row`)), left)));
  const hasTwoRows = fn.let(less(add(top, 1), fn.word('height')));
  return { x: within('x'), y: within('y'), hasTwoRows, room: fn.let(sub(fn.word('yRow'), left)) };
}

function writeTerms(fn: FunctionBuilder, pixels: Expr, target: Expr): void {
  const spread = ([a, b, c, d]: Local[]) => inLocals(fn, [minus(a!, c!), plus(b!, c!), minus(c!, b!), minus(b!, d!)]);
  const step = fn.let(mul(fn.word('channels'), PAIR));
  fn.for(0, fn.word('channels'), 1, (channel) => {
    const row = fn.let(add(pixels, mul(channel, fn.word('xPlane'))));
    const rows = FOUR.map(() => {
      // Column j of each of the four tiles is every other pixel from j on.
      const columns = [0, 8].flatMap((offset) => {
        const [low, high] = inLocals(fn, [load('v128.load', row, offset), load('v128.load', row, offset + 16)]);
        return BOTH.map((j) => fn.let(shuffle(low!, high!, [j, j + 2, j + 4, j + 6])));
      });
      fn.increment(row, fn.word('xRow'));
      return spread(columns);
    });
    const at = fn.let(add(target, mul(channel, PAIR)));
    for (const term of FOUR.flatMap((j) => spread(rows.map((each) => each[j]!)))) {
      fn.store('v128.store', at, term);
      fn.increment(at, step);
    }
  });
}

/** Sums each term of a panel of filters over the channels. It leaves `weights` at the next panel. */
function multiplyTerms(fn: FunctionBuilder, weights: Local): void {
  const terms = fn.let(add(fn.scratch, SUMS_BYTES));
  fn.for(fn.scratch, add(fn.scratch, SUMS_BYTES), PANEL * PAIR, (target) => {
    const end = fn.let(add(terms, mul(fn.word('channels'), PAIR)));
    const sums = FOUR.map(() => inLocals(fn, [splat(fn, 0), splat(fn, 0)]));
    fn.repeat(() => {
      const strips = inLocals(fn, [load('v128.load', terms), load('v128.load', terms, 16)]);
      sums.forEach((pair, filter) => {
        const weight = fn.let(load('v128.load32_splat', weights, 4 * filter));
        pair.forEach((sum, k) => fn.set(sum, multiplyAdd('f32x4', weight, strips[k]!, sum)));
      });
      fn.increment(weights, 4 * PANEL);
      fn.increment(terms, PAIR);
      return op('i32.ne', terms, end);
    });
    sums.flat().forEach((sum, i) => fn.store('v128.store', target, sum, 16 * i));
  });
}

function writeResults(
  fn: FunctionBuilder,
  sums: Local,
  y: Expr,
  { hasTwoRows, room }: ReturnType<typeof locate>,
): void {
  const gathered = ([a, b, c, d]: Expr[]) => inLocals(fn, [plus(plus(a!, b!), c!), minus(minus(b!, c!), d!)]);
  const term = (j: number, i: number) => fn.let(load('v128.load', sums, (4 * j + i) * PANEL * PAIR));
  const columns = FOUR.map((j) => gathered(FOUR.map((i) => term(j, i))));
  function writeRow(i: number): void {
    const [even, odd] = gathered(columns.map((column) => column[i]!));
    const halves = [0, 2].map((k) => fn.let(shuffle(even!, odd!, [k, k + 4, k + 1, k + 5])));
    const at = fn.let(add(y, mul(fn.word('yRow'), i)));
    const eachThatFits = () =>
      halves.forEach((half, h) =>
        FOUR.forEach((k) =>
          fn.if(less(16 * h + 4 * k, room), () => fn.store('v128.store32_lane', at, half, 16 * h + 4 * k, k)),
        ),
      );
    fn.if(less(room, 4 * STRIP), eachThatFits, () =>
      halves.forEach((half, h) => fn.store('v128.store', at, half, 16 * h)),
    );
  }
  writeRow(0);
  fn.if(hasTwoRows, () => writeRow(1));
}

/** Emits the convolution of padded images `x` by the terms `w`, as [panel, term, channel, filter]. Terms go column by column. */
export function emitWinograd(fn: FunctionBuilder): void {
  fn.for(fn.from, fn.to, 1, (task) => {
    // If the strips are odd in number, the last task does its one twice.
    const strips = BOTH.map((k) => locate(fn, fn.let(min(add(mul(task, 2), k), fn.word('lastStrip')))));
    strips.forEach(({ x }, k) => writeTerms(fn, x, add(fn.scratch, SUMS_BYTES + 16 * k)));
    const weights = fn.let(fn.word('w'));
    fn.for(0, fn.word('filters'), PANEL, (first) => {
      multiplyTerms(fn, weights);
      strips.forEach((strip, k) =>
        fn.for(0, PANEL, 1, (filter) => {
          const sums = fn.let(add(add(fn.scratch, 16 * k), mul(filter, PAIR)));
          writeResults(fn, sums, fn.let(add(strip.y, mul(add(first, filter), fn.word('yPlane')))), strip);
        }),
      );
    });
  });
}
