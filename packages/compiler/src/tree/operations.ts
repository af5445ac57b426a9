// The table of the language's operators and maths functions. A row says which type an operation computes in, and how
// the host does it for known values.
import { inexactOf, isWeak, promoteAll, type NumberType } from '../dtype/promotion.js';
import { isInexact, isInteger, kindOf, realOf, type DType, type Scalar } from '../dtype/table.js';

/** A row of {@link OPERATIONS}. */
export interface Operation {
  readonly arity: number;
  /** The type that the arguments are converted to, from their promotion and their own types. */
  readonly domain?: (type: NumberType, operands: readonly NumberType[]) => NumberType;
  /** The result's type, from the domain, if it is another. */
  readonly result?: (type: NumberType) => NumberType;
  /** For known arguments, as JavaScript numbers. */
  readonly host?: (x: number, y: number) => number | boolean;
  /** For known whole arguments, exactly. */
  readonly exact?: (x: bigint, y: bigint) => Scalar;
  /** The result is always representable in the domain, so half precision needs no rounding. */
  readonly lossless?: boolean;
}

/** NumPy takes the narrowest float that holds each operand: float16 for int8 and uint8, though they promote to int16. */
function inexact(type: NumberType, operands: readonly NumberType[]): NumberType {
  if (isWeak(type)) return 'weakFloat';
  if (type === 'bfloat16') return type;
  return promoteAll(operands.map((operand) => inexactOf(isWeak(operand) ? type : operand)));
}

const quotient = (type: NumberType) => (isWeak(type) ? 'weakFloat' : isInexact(type) ? type : 'float64');
const counting = (type: NumberType) => (type === 'bool' ? 'int8' : type);
/** For what depends on the width of an integer, which a weak one leaves open. */
const sized = (type: NumberType) => (type === 'weakInt' ? 'int32' : counting(type));
const toBool = () => 'bool' as const;
const toReal = (type: NumberType) => (isWeak(type) ? type : realOf(type));

function arithmetic(compute: (x: number, y: number) => number): Operation {
  return { arity: 2, host: compute, exact: compute as never };
}

function comparison(compare: (x: number, y: number) => boolean): Operation {
  return { arity: 2, domain: counting, result: toBool, host: compare, exact: compare as never };
}

const rounding = (host: (x: number) => number): Operation => ({ arity: 1, exact: (x) => x, host, lossless: true });

function transcendental(host?: (x: number, y: number) => number, arity = 1): Operation {
  return { arity, domain: inexact, ...(host && { host }) };
}

/** A fraction, and a power too large for any dtype, are left as floats. */
function wholePower(x: bigint, y: bigint): Scalar {
  const rough = Number(x) ** Number(y);
  return y >= 0n && Math.abs(rough) <= 2 ** 128 ? x ** y : rough;
}

const roundToEven = (x: number) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const modulo = (x: bigint, y: bigint) => ((x % y) + y) % y;

/** The functions of one argument that JavaScript's Math has too. */
const OF_MATH = [
  ...(['exp', 'expm1', 'log', 'log1p', 'log2', 'log10', 'cbrt'] as const),
  ...(['sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const),
  ...(['sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'] as const),
];

/** The operations, by the names that code calls them by. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries<Operation>({
    add: arithmetic((x, y) => x + y),
    subtract: arithmetic((x, y) => x - y),
    multiply: arithmetic((x, y) => x * y),
    divide: { arity: 2, domain: quotient, host: (x, y) => x / y },
    truncDivide: { arity: 2, domain: counting, exact: (x, y) => y && x / y },
    floorDivide: { arity: 2, domain: counting, exact: (x, y) => y && (x - modulo(x, y)) / y },
    fmod: { arity: 2, domain: counting, host: (x, y) => x % y, exact: (x, y) => y && x % y },
    remainder: { arity: 2, domain: counting, exact: (x, y) => y && modulo(x, y) },
    pow: {
      arity: 2,
      domain: counting,
      host: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
      exact: wholePower,
    },
    negative: { arity: 1, host: (x) => -x, exact: (x) => -x, lossless: true },
    abs: { arity: 1, result: toReal, host: Math.abs, exact: (x) => (x < 0n ? -x : x), lossless: true },
    sign: { arity: 1, host: (x) => Math.sign(x) + 0, lossless: true },
    copysign: { arity: 2, domain: inexact, lossless: true },
    min: { arity: 2, host: Math.min, exact: (x, y) => (x < y ? x : y), lossless: true },
    max: { arity: 2, host: Math.max, exact: (x, y) => (x > y ? x : y), lossless: true },
    floor: rounding(Math.floor),
    ceil: rounding(Math.ceil),
    trunc: rounding(Math.trunc),
    round: { ...rounding(roundToEven), domain: (type) => (type === 'bool' ? 'float16' : type) },
    roundHalfUp: rounding(Math.round),

    equal: comparison((x, y) => x === y),
    less: comparison((x, y) => x < y),
    lessEqual: comparison((x, y) => x <= y),
    isNaN: { arity: 1, result: toBool, host: Number.isNaN },
    isFinite: { arity: 1, result: toBool, host: Number.isFinite },

    bitwiseAnd: { arity: 2, exact: (x, y) => x & y },
    bitwiseOr: { arity: 2, exact: (x, y) => x | y },
    bitwiseXor: { arity: 2, exact: (x, y) => x ^ y },
    invert: { arity: 1, exact: (x) => ~x },
    leftShift: { arity: 2, domain: counting, exact: (x, y) => (y < 0n || y > 127n ? 0n : x << y) },
    rightShift: { arity: 2, domain: counting, exact: (x, y) => x >> (y < 0n ? 1024n : y) },
    clz: { arity: 1, domain: counting },
    popcount: { arity: 1, domain: sized },
    mulHigh: { arity: 2, domain: sized },

    sqrt: transcendental(Math.sqrt),
    rsqrt: transcendental((x) => 1 / Math.sqrt(x)),
    ...Object.fromEntries(OF_MATH.map((name) => [name, transcendental(Math[name])])),
    exp2: transcendental((x) => 2 ** x),
    erf: transcendental(),
    erfc: transcendental(),
    lgamma: transcendental(),
    atan2: transcendental(Math.atan2, 2),
    hypot: transcendental(Math.hypot, 2),
    conj: { arity: 1, domain: counting, lossless: true },
  }),
);

/** Dtypes that an operation is defined for together. `int` has the unsigned ones too. */
export type Family = 'bool' | 'int' | 'float' | 'complex';

/** The family of a dtype. */
export const familyOf = (dtype: DType) => (isInteger(dtype) ? 'int' : kindOf(dtype)) as Family;
