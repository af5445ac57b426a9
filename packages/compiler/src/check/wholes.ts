// `floor(i / 2) + 1` is a weak float, and float32 has too few digits for the indices of a large tensor. So such a
// result is also computed as an integer, from which the float, an index and a comparison are all taken.
import { literal } from '../tree/known.js';
import { apply, applyPlainly } from './apply.js';
import { select } from './branches.js';
import type { Checker } from './checker.js';
import { convert, not, operate } from './conversion.js';
import type { Computed, Numeric } from './values.js';

const KEEP_WHOLE = new Set(['add', 'subtract', 'multiply', 'negative', 'abs', 'min', 'max', 'fmod', 'remainder']);
const ROUNDINGS = new Set(['floor', 'ceil', 'trunc']);

/** The same number as a weak integer, if it is known to be whole. */
export const wholeOf = (value: Numeric): Numeric | undefined => (value.type === 'weakInt' ? value : value.whole);

function rounded(checker: Checker, name: string, [x, y]: readonly [Numeric, Numeric]): Numeric {
  if (name !== 'ceil') return apply(checker, name === 'floor' ? 'floorDivide' : 'truncDivide', x, y);
  return apply(
    checker,
    'subtract',
    literal(0),
    rounded(checker, 'floor', [apply(checker, 'subtract', literal(0), x), y]),
  );
}

/** The float of a whole number. The `rough` one still knows of a division by zero, and of a zero's sign. */
function corrected(checker: Checker, rough: Computed, whole: Numeric): Computed {
  const isZero = (value: Numeric) => not(checker, value);
  const zeros = apply(checker, 'bitwiseAnd', isZero(rough), isZero(whole));
  const trusted = apply(checker, 'bitwiseAnd', applyPlainly(checker, 'isFinite', [rough]), not(checker, zeros));
  // Its rounding is that of any float, so it is no reason to compute in 64 bits.
  const float = convert(checker, whole.kind === 'computed' ? { ...whole, exact: true } : whole, 'weakFloat');
  return select(checker, trusted, float, rough) as Computed;
}

/** The result of an operation, with what is known of it as an integer. */
export function withWholes(checker: Checker, name: string, args: readonly Numeric[], result: Numeric): Numeric {
  if (result.type !== 'weakFloat') return result;
  const [x] = args as [Numeric];
  const wholes = args.map(wholeOf).filter((whole) => whole !== undefined);
  const allWhole = wholes.length === args.length;
  if (name === 'divide' && allWhole) {
    if (result.kind === 'known') return { ...result, ratio: wholes as never };
    const operands = args.map((arg) => convert(checker, arg, 'weakFloat').local);
    return { ...operate(checker, 'weakFloat', 'divideWhole', ...operands), ratio: wholes as never };
  }
  // The host's float64 needs no help, except to keep a quotient whole for what the device computes from it.
  if (result.kind === 'known' && !args.some((arg) => arg.ratio ?? arg.whole)) return result;
  let whole: Numeric | undefined;
  if (ROUNDINGS.has(name)) whole = x.ratio ? rounded(checker, name, x.ratio) : wholes[0];
  else if (KEEP_WHOLE.has(name) && allWhole) whole = apply(checker, name, ...wholes);
  if (whole?.type !== 'weakInt') return result;
  if (result.kind === 'computed') return { ...corrected(checker, result, whole), whole };
  return whole.kind === 'known' && whole.source !== 'argument' ? { ...result, whole } : result;
}

/** The integer that a number truncates to, where that is known better than the number. */
export function integerOf(checker: Checker, value: Numeric): Numeric {
  if (value.kind === 'known') return value;
  return value.whole ?? (value.ratio ? apply(checker, 'truncDivide', ...value.ratio) : value);
}
