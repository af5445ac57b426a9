// Interval arithmetic: the least and the greatest value that an operation can give.
import { isWeak, type NumberType } from '../dtype/promotion.js';
import { bytesOf, isHalf, isInteger, rangeOf } from '../dtype/table.js';

/** All that a number can be. With `data`, a bound is only that of a dtype, and real values are probably far within. */
export interface Interval {
  readonly low: number;
  readonly high: number;
  readonly data: boolean;
}

/** Of a number that nothing is known about. */
export const ANY: Interval = { low: -Infinity, high: Infinity, data: true };

/** The numbers from `low` to `high`. */
export const between = (low: number, high: number, data = false): Interval =>
  Number.isNaN(low) || Number.isNaN(high) ? ANY : { low, high, data };

/** The least interval that holds both. */
export const union = (a: Interval, b: Interval): Interval =>
  contains(a, b) ? a : between(Math.min(a.low, b.low), Math.max(a.high, b.high), a.data || b.data);

/** Whether all of `inner` is in `outer`. */
export const contains = (outer: Interval, inner: Interval): boolean =>
  inner.low >= outer.low && inner.high <= outer.high;

/** All the values of a type. */
export function intervalOf(type: NumberType): Interval {
  if (type === 'bool') return between(0, 1);
  if (isWeak(type) || !isInteger(type)) return ANY;
  const [low, high] = rangeOf(type);
  return between(Number(low), Number(high), bytesOf(type) >= 4);
}

const magnitude = ({ low, high }: Interval) => Math.max(-low, high);

/** For an operation whose extremes are at the corners. Zero times an unbounded number is zero. */
function corners(compute: (x: number, y: number) => number) {
  return (x: Interval, y: Interval): Interval => {
    const values = [x.low, x.high].flatMap((a) => [compute(a, y.low), compute(a, y.high)]);
    return between(Math.min(...values), Math.max(...values));
  };
}

const product = corners((x, y) => (x && y ? x * y : 0));
const quotient = (round: (x: number) => number) => (x: Interval, y: Interval) =>
  y.low > 0 || y.high < 0 ? corners((a, b) => (Number.isFinite(a) ? round(a / b) : a * Math.sign(b)))(x, y) : undefined;
/** An integer division by zero gives zero, and no other makes a number larger. */
const wholeQuotient = (round: (x: number) => number) => (x: Interval, y: Interval) =>
  quotient(round)(x, y) ?? between(x.low >= 0 && y.low >= 0 ? 0 : -magnitude(x), magnitude(x));
const monotone = (compute: (x: number) => number) => (x: Interval) => between(compute(x.low), compute(x.high));
const shift = (sign: number) => (x: Interval, y: Interval) =>
  y.low >= 0 && y.high < 64 ? corners((a, count) => Math.floor(a * 2 ** (sign * count)))(x, y) : undefined;

function bits(x: Interval, y: Interval): Interval {
  const power = 2 ** Math.ceil(Math.log2(Math.max(x.high + 1, y.high + 1, -x.low, -y.low, 1)));
  return between(x.low < 0 || y.low < 0 ? -power : 0, power - 1);
}

const RULES: Readonly<Record<string, (x: Interval, y: Interval) => Interval | undefined>> = {
  add: (x, y) => between(x.low + y.low, x.high + y.high),
  subtract: (x, y) => between(x.low - y.high, x.high - y.low),
  multiply: product,
  negative: (x) => between(-x.high, -x.low),
  abs: (x) => between(Math.max(0, x.low, -x.high), magnitude(x)),
  sign: () => between(-1, 1),
  min: corners(Math.min),
  max: corners(Math.max),
  floor: monotone(Math.floor),
  ceil: monotone(Math.ceil),
  trunc: monotone(Math.trunc),
  round: (x) => between(Math.floor(x.low), Math.ceil(x.high)),
  roundHalfUp: monotone(Math.round),
  sqrt: (x) => between(0, Math.sqrt(Math.max(0, x.high))),
  divide: quotient((x) => x),
  divideWhole: quotient((x) => x),
  floorDivide: wholeQuotient(Math.floor),
  truncDivide: wholeQuotient(Math.trunc),
  fmod: (x, y) => between(Math.max(Math.min(0, x.low), -magnitude(y)), Math.min(Math.max(0, x.high), magnitude(y))),
  remainder: (_, y) => between(Math.min(0, y.low), Math.max(0, y.high)),
  pow(x, y) {
    const greatest = Math.max(1, magnitude(x)) ** Math.max(0, y.high);
    return y.low >= 0 ? between(x.low < 0 ? -greatest : 0, greatest) : undefined;
  },
  bitwiseAnd(x, y) {
    const masks = [x, y].filter(({ low }) => low >= 0);
    return masks.length > 0 ? between(0, Math.min(...masks.map(({ high }) => high))) : bits(x, y);
  },
  bitwiseOr: bits,
  bitwiseXor: bits,
  invert: (x) => between(-1 - x.high, -1 - x.low),
  leftShift: shift(1),
  rightShift: (x, y) => shift(-1)(x, y) ?? union(x, between(Math.max(-1, Math.min(0, x.low)), 0)),
  clz: () => between(0, 64),
  popcount: () => between(0, 64),
};

/** What an operation gives in exact arithmetic, before any type has limited it. */
export function resultOf(name: string, args: readonly Interval[]): Interval {
  const result = Object.hasOwn(RULES, name) ? RULES[name]!(args[0]!, args.at(-1)!) : undefined;
  if (!result) return ANY;
  return { ...result, data: args.some(({ data }) => data) && magnitude(result) >= 2 ** 24 };
}

/** What is left of an interval in a type: an integer that does not fit may become any other. Floats round. */
export function inType(interval: Interval, type: NumberType): Interval {
  if (type === 'weakInt') return interval;
  const all = intervalOf(type);
  if (type === 'bool') return all;
  if (all !== ANY) return contains(all, interval) ? interval : all;
  if (type.startsWith('complex') || isHalf(type)) return ANY;
  const slack = (end: number) => (Math.fround(end) === end && Math.abs(end) < 2 ** 24 ? 0 : Math.abs(end) * 2 ** -20);
  return between(interval.low - slack(interval.low), interval.high + slack(interval.high), interval.data);
}
