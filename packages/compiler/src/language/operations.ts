// The table of the language's operators and maths functions. A row says which type an operation computes in,
// how the host does it for known values, and which machine operation does it. What no machine operation covers
// is written in the language itself, in ./library.
import { inexactOf, isWeak, promoteAll, type NumberType } from '../dtype/promotion.js';
import {
  bytesOf,
  isInexact,
  isInteger,
  kindOf,
  realOf,
  type DType,
  type DTypeKind,
  type Scalar,
} from '../dtype/table.js';
import { constant, type Builder } from './builder.js';
import type { Opcode, Term } from './ir.js';
import { narrow } from './representation.js';

type Emit = (b: Builder, dtype: DType, x: Term, y: Term) => Term;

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
  /** The machine's way, for each family of dtypes that has one. `int` serves unsigned dtypes too. */
  readonly emit?: Partial<Record<Exclude<DTypeKind, 'uint' | 'complex'>, Emit>>;
  /** The result is always representable in the domain, so float16 needs no rounding. */
  readonly lossless?: boolean;
}

/** NumPy takes the narrowest float that holds each operand: float16 for int8 and uint8, though they promote to int16. */
function inexact(type: NumberType, operands: readonly NumberType[]): NumberType {
  if (isWeak(type)) return 'weakFloat';
  return promoteAll(operands.map((operand) => inexactOf(isWeak(operand) ? type : operand)));
}

const quotient = (type: NumberType) => (isWeak(type) ? 'weakFloat' : isInexact(type) ? type : 'float64');
const counting = (type: NumberType) => (type === 'bool' ? 'int8' : type);
const toBool = () => 'bool' as const;
const toReal = (type: NumberType) => (isWeak(type) ? type : realOf(type));

const same: Emit = (_, __, x) => x;
const unary =
  (opcode: Opcode): Emit =>
  (b, _, x) =>
    b.op(opcode, x);
const binary =
  (opcode: Opcode): Emit =>
  (b, _, x, y) =>
    b.op(opcode, x, y);
const wrapping =
  (emit: Emit): Emit =>
  (b, dtype, x, y) =>
    narrow(b, emit(b, dtype, x, y), dtype);

function arithmetic(opcode: Opcode, onBool: Opcode | undefined, compute: (x: number, y: number) => number): Operation {
  const emit = { int: wrapping(binary(opcode)), float: binary(opcode), ...(onBool && { bool: binary(onBool) }) };
  return { arity: 2, host: compute, exact: compute as never, emit };
}

function bitwise(opcode: Opcode, exact: (x: bigint, y: bigint) => bigint): Operation {
  return { arity: 2, exact, emit: { bool: binary(opcode), int: binary(opcode) } };
}

function comparison(opcode: 'eq' | 'lt' | 'le', compare: (x: number, y: number) => boolean): Operation {
  const emit: Emit = (b, _, x, y) => b.compare(opcode, x, y);
  return {
    arity: 2,
    domain: counting,
    result: toBool,
    host: compare,
    exact: compare as never,
    emit: { int: emit, float: emit },
  };
}

function extreme(opcode: 'min' | 'max', onBool: Opcode, exact: (x: bigint, y: bigint) => bigint): Operation {
  const emit = { bool: binary(onBool), int: binary(opcode), float: binary(opcode) };
  return { arity: 2, host: Math[opcode], exact, emit, lossless: true };
}

function rounding(opcode: Opcode, host?: (x: number) => number): Operation {
  return {
    arity: 1,
    exact: (x) => x,
    ...(host && { host }),
    emit: { bool: same, int: same, float: unary(opcode) },
    lossless: true,
  };
}

function transcendental(host?: (x: number, y: number) => number, arity = 1): Operation {
  return { arity, domain: inexact, ...(host && { host }) };
}

/** As in NumPy, a count that is negative or past the width shifts every bit out. */
function shift(opcode: 'shl' | 'shr'): Emit {
  return (b, dtype, x, count) => {
    const last = 8 * Math.max(4, bytesOf(dtype)) - 1;
    if (count.kind === 'constant' && Number(count.value) >= 0 && Number(count.value) <= last)
      return b.op(opcode, x, count);
    const inRange = b.compare('eq', b.op('and', count, ~last), 0);
    const shifted = b.op(opcode, x, b.select(inRange, count, last));
    return opcode === 'shr' && kindOf(dtype) === 'int' ? shifted : b.select(inRange, shifted, 0);
  };
}

/** Division by zero gives 0, and the one quotient that overflows wraps. */
function division(opcode: 'div' | 'rem'): Emit {
  return (b, dtype, x, y) => {
    if (y.kind === 'constant' && Number(y.value) > 0) return b.op(opcode, x, y);
    const special =
      kindOf(dtype) === 'int' ? b.op('or', b.compare('eq', y, 0), b.compare('eq', y, -1)) : b.compare('eq', y, 0);
    const result = b.op(opcode, x, b.select(special, constant(y.type, 1), y));
    return opcode === 'rem' ? result : narrow(b, b.select(special, b.op('mul', x, y), result), dtype);
  };
}

/** A fraction, and a power too large for any dtype, are left as floats. */
function wholePower(x: bigint, y: bigint): Scalar {
  const rough = Number(x) ** Number(y);
  return y >= 0n && Math.abs(rough) <= 2 ** 128 ? x ** y : rough;
}

const roundToEven = (x: number) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const modulo = (x: bigint, y: bigint) => ((x % y) + y) % y;
const absolute: Emit = (b, dtype, x) => (kindOf(dtype) === 'uint' ? x : narrow(b, b.op('abs', x), dtype));
const leadingZeros: Emit = (b, dtype, x) => {
  const spare = Math.max(0, 32 - 8 * bytesOf(dtype));
  return spare ? b.op('sub', b.op('clz', b.op('and', x, -1 >>> spare)), spare) : b.op('clz', x);
};
const always =
  (answer: boolean): Emit =>
  () =>
    constant('bool', answer);

/** The functions of one argument that JavaScript's Math has too. */
const OF_MATH = [
  ...(['exp', 'expm1', 'log', 'log1p', 'log2', 'log10', 'cbrt'] as const),
  ...(['sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const),
  ...(['sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'] as const),
];

/** The operations, by the names that code calls them by. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries<Operation>({
    add: arithmetic('add', 'or', (x, y) => x + y),
    subtract: arithmetic('sub', undefined, (x, y) => x - y),
    multiply: arithmetic('mul', 'and', (x, y) => x * y),
    divide: { arity: 2, domain: quotient, host: (x, y) => x / y, emit: { float: binary('div') } },
    truncDivide: { arity: 2, domain: counting, exact: (x, y) => y && x / y, emit: { int: division('div') } },
    floorDivide: { arity: 2, domain: counting, exact: (x, y) => y && (x - modulo(x, y)) / y },
    fmod: {
      arity: 2,
      domain: counting,
      host: (x, y) => x % y,
      exact: (x, y) => y && x % y,
      emit: { int: division('rem') },
    },
    remainder: { arity: 2, domain: counting, exact: (x, y) => y && modulo(x, y) },
    pow: {
      arity: 2,
      domain: counting,
      host: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y),
      exact: wholePower,
    },
    negative: {
      arity: 1,
      host: (x) => -x,
      exact: (x) => -x,
      emit: { int: wrapping(unary('neg')), float: unary('neg') },
      lossless: true,
    },
    abs: {
      arity: 1,
      result: toReal,
      host: Math.abs,
      exact: (x) => (x < 0n ? -x : x),
      emit: { bool: same, int: absolute, float: unary('abs') },
      lossless: true,
    },
    sign: { arity: 1, host: (x) => Math.sign(x) + 0, lossless: true },
    copysign: { arity: 2, domain: inexact, lossless: true },
    min: extreme('min', 'and', (x, y) => (x < y ? x : y)),
    max: extreme('max', 'or', (x, y) => (x > y ? x : y)),
    floor: rounding('floor', Math.floor),
    ceil: rounding('ceil', Math.ceil),
    trunc: rounding('trunc', Math.trunc),
    round: { ...rounding('nearest', roundToEven), domain: (type) => (type === 'bool' ? 'float16' : type) },
    roundHalfUp: { arity: 1, host: Math.round, exact: (x) => x, emit: { bool: same, int: same }, lossless: true },

    equal: comparison('eq', (x, y) => x === y),
    less: comparison('lt', (x, y) => x < y),
    lessEqual: comparison('le', (x, y) => x <= y),
    isNaN: { arity: 1, result: toBool, host: Number.isNaN, emit: { bool: always(false), int: always(false) } },
    isFinite: { arity: 1, result: toBool, host: Number.isFinite, emit: { bool: always(true), int: always(true) } },

    bitwiseAnd: bitwise('and', (x, y) => x & y),
    bitwiseOr: bitwise('or', (x, y) => x | y),
    bitwiseXor: bitwise('xor', (x, y) => x ^ y),
    invert: { arity: 1, exact: (x) => ~x, emit: { bool: unary('not'), int: wrapping(unary('not')) } },
    leftShift: {
      arity: 2,
      domain: counting,
      exact: (x, y) => (y < 0n || y > 127n ? 0n : x << y),
      emit: { int: wrapping(shift('shl')) },
    },
    rightShift: { arity: 2, domain: counting, exact: (x, y) => x >> (y < 0n ? 1024n : y), emit: { int: shift('shr') } },
    clz: { arity: 1, domain: counting, emit: { int: leadingZeros } },

    sqrt: { ...transcendental(Math.sqrt), emit: { float: unary('sqrt') } },
    ...Object.fromEntries(OF_MATH.map((name) => [name, transcendental(Math[name])])),
    erf: transcendental(),
    atan2: transcendental(Math.atan2, 2),
    hypot: transcendental(Math.hypot, 2),
    conj: { arity: 1, domain: counting, emit: { int: same, float: same }, lossless: true },
  }),
);

/** The key of {@link Operation.emit}, and the suffix of library functions, for a dtype's family. */
export const familyOf = (dtype: DType) => (isInteger(dtype) ? 'int' : (kindOf(dtype) as 'bool' | 'float' | 'complex'));
