// The names that all kernel code can use without declaring them.
import { inexactOf, isWeak, promote, promoteAll, storedType, type NumberType } from '../dtype/promotion.js';
import { DTYPES, bytesOf, dtypeWith, isInteger, kindOf, rangeOf, realOf, type DType } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { literal } from '../tree/known.js';
import { OPERATIONS } from '../tree/operations.js';
import { apply } from './apply.js';
import { choose } from './branches.js';
import type { Checker } from './checker.js';
import { convert, operate } from './conversion.js';
import { RANDOM_FUNCTIONS } from './random.js';
import { check, print } from './reports.js';
import { dot } from './tiles/folds.js';
import { arange, build, full, zeros } from './tiles/making.js';
import { computed, mistake, numeric, type Computed, type Numeric, type Value } from './values.js';
import { integerOf } from './wholes.js';
import { lowWord, wordProduct } from './words.js';

/** Checks a call of one of the compiler's own functions, made by the name `name`. */
export type Builtin = (checker: Checker, args: readonly Value[], name: string) => Value;

function numbers(arity: number, compute: (checker: Checker, x: Numeric, y: Numeric, z: Numeric) => Value): Builtin {
  return (checker, args, name) => {
    if (args.length !== arity)
      throw mistake(`'${name}' takes ${arity} argument${arity > 1 ? 's' : ''}, not ${args.length}.`);
    return compute(checker, ...(args.map(numeric) as [Numeric, Numeric, Numeric]));
  };
}

function operation(name: string): Builtin {
  const { arity } = OPERATIONS.get(name)!;
  return numbers(arity, (checker, x, y) => (arity === 1 ? apply(checker, name, x) : apply(checker, name, x, y)));
}

function variadic(name: string): Builtin {
  return (checker, args) => {
    if (args.length === 0) throw mistake(`'${name}' needs an argument.`);
    const operands = name === 'hypot' && args.length === 1 ? [literal(0), ...args] : args;
    checker.spend(args.length);
    return operands.map(numeric).reduce((x, y) => apply(checker, name, x, y));
  };
}

/** A cast that the code wrote. What it gives has a dtype, and follows NumPy from then on. */
export function castTo(checker: Checker, x: Numeric, type: NumberType): Computed {
  const exactly = type === 'int32' || type === 'int64' || (x.kind === 'computed' && x.word);
  const value = exactly ? integerOf(checker, x) : x;
  // A float never wraps, and a known one is as JavaScript has it.
  const from = value.kind === 'known' && !isWeak(type) && !isInteger(type) ? { ...value, uncut: value } : value;
  const result = convert(checker, from, type, 'wrap');
  return isWeak(type) ? result : computed(result.local);
}

const cast = (dtype: DType) => numbers(1, (checker, x) => castTo(checker, x, dtype));

const part = (name: 'real' | 'imag') =>
  numbers(1, (checker, x) => {
    if (isWeak(x.type) || x.kind === 'known') return name === 'imag' ? literal(0) : x;
    return operate(checker, realOf(x.type), name, x.local);
  });

const complex = numbers(2, (checker, re, im) => {
  const dtype = promote(inexactOf(storedType(promoteAll([re.type, im.type, 'weakFloat']))), 'complex64') as DType;
  return operate(checker, dtype, 'complex', ...[re, im].map((each) => convert(checker, each, realOf(dtype)).local));
});

/** As in NumPy, a plain number beyond an integer dtype's range is no bound at all. */
const clip = numbers(3, (checker, x, low, high) => {
  const type = promoteAll([x.type, low.type, high.type]);
  const bound = (value: Numeric, name: string, end: 0 | 1) =>
    value.kind === 'known' && value.type === 'weakInt' && !isWeak(type) && isInteger(type)
      ? apply(checker, name, value, literal(rangeOf(type)[end]))
      : value;
  const raised = apply(checker, 'max', isWeak(type) ? x : convert(checker, x, type), bound(low, 'max', 0));
  return apply(checker, 'min', raised, bound(high, 'min', 1));
});

const toBits = numbers(1, (checker, x) => {
  const dtype = storedType(x.type);
  if (kindOf(dtype) !== 'float') throw new OpyardError('DTYPE_MISMATCH', `'toBits' takes a float, not ${dtype}.`);
  return operate(checker, dtypeWith('uint', bytesOf(dtype))!, 'toBits', convert(checker, x, dtype).local);
});

const fromBits = numbers(1, (checker, x) => {
  const dtype = storedType(x.type);
  if (!isInteger(dtype) || bytesOf(dtype) < 2) {
    throw new OpyardError('DTYPE_MISMATCH', `'fromBits' takes an integer of 16, 32 or 64 bits, not ${dtype}.`);
  }
  const bits = convert(checker, x, dtypeWith('uint', bytesOf(dtype))!, 'wrap');
  return operate(checker, dtypeWith('float', bytesOf(dtype))!, 'fromBits', bits.local);
});

const square = numbers(1, (checker, x) =>
  apply(checker, 'pow', x.type === 'bool' ? convert(checker, x, 'int8') : x, literal(2)),
);
const nonzero = (checker: Checker, x: Numeric) => convert(checker, x, 'bool');
const logical = (name: string) =>
  numbers(2, (checker, x, y) => apply(checker, name, nonzero(checker, x), nonzero(checker, y)));

/** These go by their bare names and as members of Math. Every elementwise Function is among them. */
const MATHS = Object.entries({
  ...Object.fromEntries(
    [...OPERATIONS.keys()].filter((name) => name !== 'roundHalfUp').map((name) => [name, operation(name)]),
  ),
  min: variadic('min'),
  max: variadic('max'),
  hypot: variadic('hypot'),
  power: operation('pow'),
  minimum: variadic('min'),
  maximum: variadic('max'),
  isNan: operation('isNaN'),
  notEqual: numbers(2, (checker, x, y) => apply(checker, 'invert', apply(checker, 'equal', x, y))),
  greater: numbers(2, (checker, x, y) => apply(checker, 'less', y, x)),
  greaterEqual: numbers(2, (checker, x, y) => apply(checker, 'lessEqual', y, x)),
  logicalAnd: logical('bitwiseAnd'),
  logicalOr: logical('bitwiseOr'),
  logicalXor: logical('bitwiseXor'),
  logicalNot: numbers(1, (checker, x) => apply(checker, 'invert', nonzero(checker, x))),
  where: numbers(3, (checker, condition, x, y) => choose(checker, nonzero(checker, condition), x, y)),
  square,
  clip,
  real: part('real'),
  imag: part('imag'),
});

/** The functions that work on each element of a tile. */
export const ELEMENTWISE: ReadonlyMap<string, Builtin> = new Map(MATHS);

const NUMBERS = ['PI', 'E', 'LN2', 'LN10', 'LOG2E', 'LOG10E', 'SQRT2', 'SQRT1_2'] as const;
const LIMITS = [
  'EPSILON',
  'MAX_SAFE_INTEGER',
  'MIN_SAFE_INTEGER',
  'POSITIVE_INFINITY',
  'NEGATIVE_INFINITY',
  'NaN',
] as const;

/** The built-in functions, by the names that code calls them by. */
export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map([
  ...MATHS,
  ...MATHS.map(([name, builtin]): [string, Builtin] => [`Math.${name}`, builtin]),
  ...DTYPES.map((dtype): [string, Builtin] => [dtype, cast(dtype)]),
  ...Object.entries({
    castLike: numbers(2, (checker, model, x) => castTo(checker, x, model.type)),
    zeros,
    full,
    arange,
    build,
    dot,
    complex,
    toBits,
    fromBits,
    check,
    print,
    ...RANDOM_FUNCTIONS,
    // A real function must mean here what it means to JavaScript.
    'Math.round': operation('roundHalfUp'),
    'Math.fround': cast('float32'),
    'Math.clz32': numbers(1, (checker, x) =>
      convert(checker, apply(checker, 'clz', lowWord(checker, x, 'uint32')), 'int32'),
    ),
    'Math.imul': numbers(2, wordProduct),
    'Number.isNaN': operation('isNaN'),
    'Number.isFinite': operation('isFinite'),
  }),
]);

/** The built-in constants. */
export const CONSTANTS: ReadonlyMap<string, number> = new Map([
  ['Infinity', Infinity],
  ['NaN', NaN],
  ['PI', Math.PI],
  ...NUMBERS.map((name) => [`Math.${name}`, Math[name]] as const),
  ...LIMITS.map((name) => [`Number.${name}`, Number[name]] as const),
]);
