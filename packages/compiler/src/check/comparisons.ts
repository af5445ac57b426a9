// Comparisons that are not simply done in the promotion of their operands' types.
import { isWeak } from '../dtype/promotion.js';
import { castScalar, fits } from '../dtype/scalars.js';
import { bytesOf, isInteger, kindOf, type DType, type Scalar } from '../dtype/table.js';
import { derived, literal } from '../tree/known.js';
import { apply, type SpecialCase } from './apply.js';
import { select } from './branches.js';
import type { Checker } from './checker.js';
import { convert } from './conversion.js';
import type { Numeric } from './values.js';
import { wholeOf } from './wholes.js';

type Comparison = (checker: Checker, name: string, x: Numeric, y: Numeric) => Numeric | undefined;

/** Integers compare by value, as in NumPy 2, even where no dtype holds both. */
const compareIntegers: Comparison = (checker, name, x, y) => {
  const dtypes = [x, y].map(({ type }) => (!isWeak(type) && isInteger(type) ? type : undefined));
  const side = [x, y].findIndex((arg, i) => arg.type === 'weakInt' && dtypes[1 - i]);
  const outcome = (xIsLess: boolean) => name !== 'equal' && xIsLess;

  if (side < 0) {
    const signed = dtypes.findIndex((dtype, i) => dtype && kindOf(dtype) === 'int' && dtypes[1 - i] === 'uint64');
    if (signed < 0) return undefined;
    const negative = apply(checker, 'less', [x, y][signed]!, literal(0));
    const unsigned = apply(checker, name, convert(checker, x, 'uint64'), convert(checker, y, 'uint64'));
    return select(checker, negative, literal(outcome(signed === 0)), unsigned);
  }

  const [given, other, dtype] = [[x, y][side]!, [y, x][side]!, dtypes[1 - side] as DType];
  const against = (weak: Numeric, typed = other) =>
    side === 0 ? apply(checker, name, weak, typed) : apply(checker, name, typed, weak);
  if (given.kind === 'computed') {
    const roomy = bytesOf(dtype) < 4 || dtype === 'int32' ? 'weakInt' : 'int64';
    return against(convert(checker, given, roomy), dtype === 'uint64' ? other : convert(checker, other, roomy));
  }
  const weak = given.uncut ?? given;
  const inRange = derived('bool', `fits ${dtype}`, [weak], (value) => fits(value as number, dtype));
  if (inRange.literal) return undefined;
  const held = derived('weakInt', `within ${dtype}`, [weak], (value) => castScalar(value, dtype));
  const beyond = derived('bool', `beyond ${dtype}`, [weak], (value: Scalar) =>
    outcome(Number(value) < 0 === (side === 0)),
  );
  return select(checker, inRange, against(convert(checker, held, dtype)), beyond);
};

/** A narrow integer is on the same side of a fraction as of the half beside it, so float32 can do for float64. */
const compareWithFraction: Comparison = (checker, name, x, y) => {
  const [fraction, other] = x.kind === 'known' ? [x, y] : [y, x];
  if (fraction.kind !== 'known' || fraction.type !== 'weakFloat') return undefined;
  if (isWeak(other.type) || !isInteger(other.type) || bytesOf(other.type) > 2) return undefined;
  const half = derived('weakFloat', 'half', [fraction], (at) => (Math.floor(Number(at)) + Math.ceil(Number(at))) / 2);
  const float = convert(checker, other, 'float32');
  return other === x ? apply(checker, name, float, half) : apply(checker, name, half, float);
};

const compareWholes: Comparison = (checker, name, x, y) => {
  const [a, b] = [wholeOf(x), wholeOf(y)];
  return a && b && (a !== x || b !== y) ? apply(checker, name, a, b) : undefined;
};

/** `equal`, `less` and `lessEqual`. */
export const compare: SpecialCase = (checker, name, [x, y]) => {
  if (name !== 'equal' && name !== 'less' && name !== 'lessEqual') return undefined;
  return (
    compareWholes(checker, name, x!, y!) ??
    compareIntegers(checker, name, x!, y!) ??
    compareWithFraction(checker, name, x!, y!)
  );
};
