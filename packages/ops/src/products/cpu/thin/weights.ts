// Reads lines of float32, float16 or bfloat16 weights as vectors of float32.
import { add, inLocals, less, load, op, shuffle, sub, v128 } from '@opyard/cpu';
import type { Arg, Expr, FunctionBuilder, Local } from '@opyard/cpu';
import type { Stored } from '../../thin.js';

/** The bytes of a vector. */
export const VECTOR = 16;

/** The numbers from 0 to before `count`. */
export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** An integer in every 32-bit lane. */
export const words = (fn: FunctionBuilder, value: number): Local =>
  fn.hoist(`words ${value}`, () => v128(new Int32Array(4).fill(value)));
const shorts = (fn: FunctionBuilder, value: number) => words(fn, value * 0x10001);

/**
 * WebAssembly cannot convert a float16. The cheapest way is to fill the three new bits of its exponent with ones, which
 * keeps infinities and NaN, and makes the value this many times too large.
 */
export const HALF_GAIN = 2 ** 112;

/** Eight float16 times the gain, unless they are zero or subnormal. The results' halves are made apart, eight at a time. */
function fromNormalHalves(fn: FunctionBuilder, halves: Expr): Expr[] {
  const [low, high] = inLocals(fn, [
    op('i16x8.shl', halves, 13),
    op('v128.or', op('i16x8.shr_s', halves, 3), shorts(fn, 0x7000)),
  ]);
  return joined(low!, high!);
}

/** Two vectors of words, from their eight lower and eight upper halves. */
function joined(low: Expr, high: Expr): Expr[] {
  return [0, 4].map((first) =>
    shuffle(
      low,
      high,
      upTo(4).flatMap((i) => [first + i, first + i + 8]),
    ),
  );
}

/** Eight float16 times the gain. Where the exponent was zero, the leading one is taken off, and the rest doubled. */
export function fromHalves(fn: FunctionBuilder, halves: Expr): Expr[] {
  return inLocals(fn, fromNormalHalves(fn, halves)).map((value) => {
    const isSmall = fn.let(op('i32x4.eq', op('v128.and', value, words(fn, 0x0f800000)), words(fn, 0)));
    const rest = fn.let(op('f32x4.sub', value, op('v128.and', isSmall, op('v128.and', value, words(fn, 0xff800000)))));
    return op('f32x4.add', rest, op('v128.and', isSmall, rest));
  });
}

/** Whether no float16 has an exponent of zero. */
function areNormal(fn: FunctionBuilder, vectors: readonly Expr[]): Expr {
  const exponents = vectors.map((each) => op('v128.and', each, shorts(fn, 0x7c00)));
  return op(
    'i16x8.all_true',
    exponents.reduce((a, b) => op('i16x8.min_u', a, b)),
  );
}

/** The same stretch of several lines of weights. */
export interface Stretch {
  readonly stored: Stored;
  /** The address of each line. */
  readonly lines: readonly Expr[];
  /** In bytes from those addresses. */
  readonly from: Arg;
  readonly to: Expr;
  /** The bytes of a step: whole vectors. */
  readonly step: number;
}

/** Emits a loop that gives `use` each line's next weights as float32, times the gain if they are float16. Those past the end are zero. */
export function eachStep(fn: FunctionBuilder, stretch: Stretch, use: (weights: Local[][]) => void): void {
  const { stored, lines, step } = stretch;
  const [at, to] = [fn.let(stretch.from), fn.let(stretch.to)];
  const whole = fn.let(op('i32.and', to, -step));
  const read = () =>
    lines.map((line) =>
      inLocals(
        fn,
        upTo(step / VECTOR).map((i) => load('v128.load', add(line, at), i * VECTOR)),
      ),
    );
  function advance(cells: Local[][], widen: (halves: Expr) => Expr[]): void {
    const convert = stored === 'bfloat16' ? (halves: Expr) => joined(words(fn, 0), halves) : widen;
    use(stored === 'float32' ? cells : cells.map((line) => inLocals(fn, line.flatMap(convert))));
    fn.increment(at, step);
  }

  fn.while(less(at, to), () => {
    // The rare steps leave this loop, so that their constants take none of its registers.
    fn.loop((leaveUnless) => {
      leaveUnless(less(at, whole));
      const cells = read();
      if (stored === 'float16') leaveUnless(areNormal(fn, cells.flat()));
      advance(cells, (halves) => fromNormalHalves(fn, halves));
    });
    fn.if(less(at, to), () => {
      const cells = read();
      fn.if(op('i32.eq', at, whole), () => {
        const left = fn.let(op('i8x16.splat', sub(to, at)));
        const isInside = (i: number) =>
          op('i8x16.gt_s', left, v128(Int8Array.from(upTo(VECTOR), (byte) => i * VECTOR + byte)));
        for (const line of cells) line.forEach((each, i) => fn.set(each, op('v128.and', each, isInside(i))));
      });
      advance(cells, (halves) => fromHalves(fn, halves));
    });
  });
}
