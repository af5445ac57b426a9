// Bitwise operators on weak integers follow JavaScript, which cuts each operand to 32 bits. So do those on "words":
// the results of `>>>` and `Math.imul`, which have a dtype. Every other value with a dtype follows NumPy.
import { isWeak, promoteAll } from '../dtype/promotion.js';
import { fitScalar } from '../dtype/scalars.js';
import { bytesOf, dtypeWith, isInteger, kindOf, type DType, type Scalar } from '../dtype/table.js';
import { derived, literal, type Known } from '../tree/known.js';
import { apply, applyPlainly, onHost, type SpecialCase } from './apply.js';
import type { Checker } from './checker.js';
import { convert, convertTo } from './conversion.js';
import { literalOf, type Computed, type Numeric } from './values.js';

const BITWISE = new Map<string, (x: number, y: number) => number>([
  ['bitwiseAnd', (x, y) => x & y],
  ['bitwiseOr', (x, y) => x | y],
  ['bitwiseXor', (x, y) => x ^ y],
  ['invert', (x) => ~x],
  ['leftShift', (x, y) => x << y],
  ['rightShift', (x, y) => x >> y],
]);
const ARITHMETIC = new Set(['add', 'subtract', 'multiply', 'negative']);
const KEEP_WORD = new Set(['min', 'max', 'abs', 'fmod', 'remainder', 'floorDivide', 'truncDivide', 'pow']);

const isWord = (value: Numeric) => value.kind === 'computed' && value.word === true;
const isPlain = (value: Numeric) => value.type === 'weakInt' && !(value.kind === 'known' && value.big);
const isNarrow = ({ type }: Numeric) => !isWeak(type) && isInteger(type) && bytesOf(type) <= 4;

/** A signed word also draws in the integers beside it, as when a hash takes in a byte. */
function followsJavaScript(args: readonly Numeric[]): boolean {
  const signed = args.some((arg) => isWord(arg) && arg.type !== 'uint32');
  return args.every((arg) => isPlain(arg) || isWord(arg) || (signed && isNarrow(arg)));
}

function isSmall(value: Numeric): boolean {
  const number = Number(literalOf(value));
  return value.kind === 'computed' ? value.small === true : number >= 0 && number < 2 ** 31;
}

/** The low 32 bits of an integer. */
export function lowWord(checker: Checker, value: Numeric, dtype: 'int32' | 'uint32'): Computed {
  const whole = (value.kind === 'computed' && value.whole) || value;
  if (whole.kind === 'known' || whole.type !== dtype) return convert(checker, whole, dtype, 'wrap');
  // The cast changes nothing, but tells that whatever came before it may wrap.
  return checker.compute(dtype, (to) => ({ op: 'cast', to, from: whole.local, overflow: 'wrap', exact: false }));
}

const cut = (value: Scalar) => (typeof value === 'bigint' ? Number(BigInt.asIntN(32, value)) : Number(value));

function countOf(checker: Checker, count: Numeric, dtype: 'int32' | 'uint32'): Numeric {
  if (count.kind === 'known') return derived('weakInt', 'count', [count], (value) => cut(value) & 31);
  return applyPlainly(checker, 'bitwiseAnd', [lowWord(checker, count, dtype), literal(31)]);
}

function onKnown(name: string, args: readonly Known[]): Known | undefined {
  const uncut = onHost(
    name,
    args.map((arg) => arg.uncut ?? arg),
  );
  const value = derived('weakInt', `${name}32`, args, (x, y) => BITWISE.get(name)!(cut(x), cut(y)));
  return uncut && (value.literal !== undefined && value.literal === uncut.literal ? value : { ...value, uncut });
}

function bitwise(checker: Checker, name: string, args: readonly Numeric[]): Numeric {
  const [x, y] = args as [Numeric, Numeric];
  const operands = name.endsWith('Shift')
    ? [lowWord(checker, x, 'int32'), countOf(checker, y, 'int32')]
    : args.map((arg) => lowWord(checker, arg, 'int32'));
  const bits = applyPlainly(checker, name, operands);
  const small =
    name === 'bitwiseAnd'
      ? args.some(isSmall)
      : name === 'rightShift'
        ? isSmall(x)
        : name.startsWith('bit') && args.every(isSmall);
  // The result has NumPy's dtype wherever that holds it.
  const promoted = promoteAll(args.map(({ type }) => type));
  if (promoted === 'uint32' && !small) return convert(checker, bits, 'weakInt');
  const result = convert(checker, bits, promoted);
  if (promoted !== 'weakInt') return { ...result, word: true, small };
  const uncut = applyPlainly(
    checker,
    name,
    args.map((arg) => arg.uncut ?? arg),
  );
  return { ...result, small, uncut };
}

/** Sums of an unsigned word are exact, as in JavaScript. They must fit its dtype only if they are used in it. */
function arithmetic(checker: Checker, name: string, args: readonly Numeric[]): Computed {
  const type = promoteAll(args.map((arg) => arg.type));
  if (type !== 'uint32') {
    const operands = args.map((arg) => convertTo(checker, arg, { type, word: true }));
    return { ...applyPlainly(checker, name, operands), word: true };
  }
  const wholes = args.map((arg) => (arg.kind === 'known' ? arg : (arg.whole ?? convert(checker, arg, 'weakInt'))));
  const whole = applyPlainly(checker, name, wholes);
  return { ...convert(checker, whole, type), word: true, whole };
}

/** The count is weak too, so that it does not widen a float32. A negative number has JavaScript's 32 bits. */
function weakPopcount(checker: Checker, x: Numeric): Numeric {
  if (x.kind === 'computed') return convert(checker, applyPlainly(checker, 'popcount', [x]), 'weakInt');
  return derived('weakInt', 'popcount', [x], (value) => {
    const bits = Number(value) < 0 ? Number(fitScalar(value, 'int32')) >>> 0 : value;
    return bits.toString(2).replaceAll('0', '').length;
  });
}

/** The operations that weak integers and words do as JavaScript does. */
export const onWords: SpecialCase = (checker, name, args) => {
  if (name === 'popcount' && args[0]!.type === 'weakInt') return weakPopcount(checker, args[0]!);
  if (args.some(isWord) && followsJavaScript(args)) {
    if (ARITHMETIC.has(name)) return arithmetic(checker, name, args);
    if (KEEP_WORD.has(name)) return { ...applyPlainly(checker, name, args), word: true };
  }
  if (!BITWISE.has(name)) return undefined;
  if (followsJavaScript(args)) {
    return (args.every((arg) => arg.kind === 'known') && onKnown(name, args)) || bitwise(checker, name, args);
  }
  // Beside a dtype, a weak operand wraps wherever no bit that JavaScript would keep is lost by that.
  const type = promoteAll(args.map((arg) => arg.type));
  if (isWeak(type) || !isInteger(type) || !name.startsWith('bitwise')) return undefined;
  const wraps = bytesOf(type) === 4 || (bytesOf(type) < 4 && name === 'bitwiseAnd' && kindOf(type) === 'uint');
  return wraps ? applyPlainly(checker, name, args, 'wrap') : undefined;
};

/** `x >>> y` */
export function unsignedShift(checker: Checker, x: Numeric, y: Numeric): Numeric {
  if (followsJavaScript([x, y])) {
    const shifted = applyPlainly(checker, 'rightShift', [lowWord(checker, x, 'uint32'), countOf(checker, y, 'uint32')]);
    return { ...shifted, word: true, small: isSmall(x) || (Number(literalOf(y)) & 31) > 0 };
  }
  const own: DType = isWeak(x.type) ? (x.type === 'weakInt' ? 'uint32' : 'float32') : x.type;
  const unsigned = isInteger(own) ? dtypeWith('uint', bytesOf(own))! : own;
  return apply(checker, 'rightShift', convert(checker, x, unsigned, 'wrap'), convert(checker, y, unsigned, 'wrap'));
}

/** `Math.imul(x, y)` */
export function wordProduct(checker: Checker, x: Numeric, y: Numeric): Computed {
  return {
    ...applyPlainly(checker, 'multiply', [lowWord(checker, x, 'int32'), lowWord(checker, y, 'int32')]),
    word: true,
  };
}
