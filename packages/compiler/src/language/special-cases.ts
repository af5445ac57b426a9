// Where an operation is not simply done in the promotion of its operands' types.
import { isWeak } from '../dtype/promotion.js';
import { castScalar, fits } from '../dtype/scalars.js';
import { bytesOf, isInteger, kindOf, type DType, type Scalar } from '../dtype/table.js';
import { apply } from './apply.js';
import type { Pass } from './compilation.js';
import { convert } from './conversion.js';
import { libraryFunction } from './library/index.js';
import { machineOf } from './representation.js';
import { computed, known, literal, type Computed, type Numeric } from './values.js';

type SpecialCase = (pass: Pass, name: string, x: Numeric, y: Numeric) => Numeric | undefined;

/** Integers compare by value, as in NumPy 2, even where no dtype holds both. */
const compareIntegers: SpecialCase = (pass, name, x, y) => {
  const dtypes = [x, y].map(({ type }) => (!isWeak(type) && isInteger(type) ? type : undefined));
  const side = [x, y].findIndex((arg, i) => arg.type === 'weakInt' && dtypes[1 - i]);
  const b = pass.builder;
  const bool = (value: Numeric) => convert(pass, value, 'bool').parts[0]!;
  const outcome = (xIsLess: boolean) => name !== 'equal' && xIsLess;

  if (side < 0) {
    const signed = dtypes.findIndex((dtype, i) => dtype && kindOf(dtype) === 'int' && dtypes[1 - i] === 'uint64');
    if (signed < 0) return undefined;
    const negative = bool(apply(pass, 'less', [x, y][signed]!, literal(0)));
    const unsigned = bool(apply(pass, name, convert(pass, x, 'uint64'), convert(pass, y, 'uint64')));
    return computed('bool', b.select(negative, bool(literal(outcome(signed === 0))), unsigned));
  }

  const [weak, dtype] = [[x, y][side]!, dtypes[1 - side] as DType];
  if (weak.kind === 'computed') {
    const roomy = bytesOf(dtype) < 4 || dtype === 'int32' ? pass.carrier('weakInt') : 'int64';
    const widen = (arg: Numeric) => (arg.type === 'uint64' ? arg : convert(pass, arg, roomy));
    return apply(pass, name, widen(x), widen(y));
  }
  const inRange = (value: Scalar) => fits(value as number, dtype);
  const beyond = (value: Scalar) => outcome(Number(value) < 0 === (side === 0));
  if (weak.literal !== undefined)
    return inRange(weak.literal) ? undefined : convert(pass, literal(beyond(weak.literal)), 'bool');
  const held = computed(
    dtype,
    pass.parameter(weak, `within ${dtype}`, machineOf(dtype), (value) => castScalar(value, dtype)),
  );
  const compared = bool(side === 0 ? apply(pass, name, held, y) : apply(pass, name, x, held));
  const fitting = pass.parameter(weak, `fits ${dtype}`, 'bool', inRange);
  return computed('bool', b.select(fitting, compared, pass.parameter(weak, `beyond ${name} ${side}`, 'bool', beyond)));
};

/** Small whole powers are products. Rounding those of float16 twice would cost too much of its precision. */
const smallPower: SpecialCase = (pass, _, x, y) => {
  const power = y.kind === 'known' && y.type === 'weakInt' && x.type !== 'bool' ? y.literal : undefined;
  if (power !== 2 && (x.type === 'float16' || (power !== 3 && power !== 4))) return undefined;
  const square = apply(pass, 'multiply', x, x);
  return power === 2 ? square : apply(pass, 'multiply', square, power === 3 ? x : square);
};

const divideIndices: SpecialCase = (pass, _, x, y) => {
  if (x.type !== 'weakInt' || y.type !== 'weakInt') return undefined;
  const operands = [x, y].map((arg) => computed(pass.carrier('weakFloat'), ...convert(pass, arg, 'weakFloat').parts));
  const quotient = pass.inline(pass, libraryFunction('divideWhole')!, operands, 'divideWhole') as Computed;
  return { ...computed('weakFloat', ...quotient.parts), ratio: [x, y] };
};

/** A narrow integer is on the same side of a fraction as of the half beside it, so float32 can do for float64. */
const compareWithFraction: SpecialCase = (pass, name, x, y) => {
  const [fraction, other] = x.kind === 'known' ? [x, y] : [y, x];
  if (fraction.kind !== 'known' || fraction.type !== 'weakFloat') return undefined;
  if (isWeak(other.type) || !isInteger(other.type) || bytesOf(other.type) > 2) return undefined;
  const half = known('weakFloat', (call) => {
    const value = Number(fraction.evaluate(call));
    return (Math.floor(value) + Math.ceil(value)) / 2;
  });
  const float = convert(pass, other, 'float32');
  return other === x ? apply(pass, name, float, half) : apply(pass, name, half, float);
};

/** The same number as a weak integer, if it is known to be whole. */
const wholeOf = (value: Numeric) =>
  value.type === 'weakInt' ? value : value.kind === 'computed' ? value.whole : undefined;

const compareWholes: SpecialCase = (pass, name, x, y) =>
  (x.type === 'weakFloat' || y.type === 'weakFloat') && wholeOf(x) && wholeOf(y)
    ? apply(pass, name, wholeOf(x)!, wholeOf(y)!)
    : undefined;

const COMPARISONS = [compareWholes, compareIntegers, compareWithFraction];
const SPECIAL_CASES = new Map([
  ['equal', COMPARISONS],
  ['less', COMPARISONS],
  ['lessEqual', COMPARISONS],
  ['pow', [smallPower]],
  ['divide', [divideIndices]],
]);

/** The result of an operation, if a special case covers it. */
export const specialCase: SpecialCase = (pass, name, x, y) =>
  SPECIAL_CASES.get(name)?.reduce<Numeric | undefined>((found, each) => found ?? each(pass, name, x, y), undefined);

const KEEP_WHOLE = new Set(['add', 'subtract', 'multiply', 'negative', 'min', 'max', 'fmod', 'remainder']);

/**
 * `floor(i / 2) + 1` is a weak float, and float32 has too few digits for the indices of a large tensor.
 * So such a result also carries its value as an integer. Whichever of the two goes unused is pruned.
 */
export function withWhole(pass: Pass, name: string, args: readonly Numeric[], result: Numeric): Numeric {
  if (result.type !== 'weakFloat' || result.kind === 'known') return result;
  const [x] = args as [Numeric];
  if (x.kind === 'computed' && x.ratio && (name === 'floor' || name === 'trunc'))
    return { ...result, whole: apply(pass, name === 'floor' ? 'floorDivide' : 'truncDivide', ...x.ratio) };
  const wholes = args.map(wholeOf).filter((whole) => whole !== undefined);
  return KEEP_WHOLE.has(name) && wholes.length === args.length
    ? { ...result, whole: apply(pass, name, ...wholes) }
    : result;
}

/** The integer that a weak float truncates to, where that is known better than the float. */
export function integerOf(pass: Pass, value: Numeric): Numeric {
  return (
    wholeOf(value) ?? (value.kind === 'computed' && value.ratio ? apply(pass, 'truncDivide', ...value.ratio) : value)
  );
}
