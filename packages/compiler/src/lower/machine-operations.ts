// The operations that the IR has statements for. The others are written in the language, in the library.
import { bytesOf, kindOf, type DType } from '../dtype/table.js';
import { constant, type Builder } from '../ir/builder.js';
import type { Opcode, Term } from '../ir/ir.js';
import type { Family } from '../tree/operations.js';
import { narrow } from './representation.js';

type Emit = (b: Builder, dtype: DType, x: Term, y: Term) => Term;
type Row = Partial<Record<Family, Emit>>;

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

function arithmetic(opcode: Opcode, onBool?: Opcode): Row {
  return { int: wrapping(binary(opcode)), float: binary(opcode), ...(onBool && { bool: binary(onBool) }) };
}

function comparison(opcode: 'eq' | 'lt' | 'le'): Row {
  const emit: Emit = (b, _, x, y) => b.compare(opcode, x, y);
  return { int: emit, float: emit };
}

const bitwise = (opcode: Opcode): Row => ({ bool: binary(opcode), int: binary(opcode) });
const extreme = (opcode: Opcode, onBool: Opcode): Row => ({
  bool: binary(onBool),
  int: binary(opcode),
  float: binary(opcode),
});
const rounding = (opcode: Opcode): Row => ({ bool: same, int: same, float: unary(opcode) });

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

const absolute: Emit = (b, dtype, x) => (kindOf(dtype) === 'uint' ? x : narrow(b, b.op('abs', x), dtype));
const leadingZeros: Emit = (b, dtype, x) => {
  const spare = Math.max(0, 32 - 8 * bytesOf(dtype));
  return spare ? b.op('sub', b.op('clz', b.op('and', x, -1 >>> spare)), spare) : b.op('clz', x);
};
const always =
  (answer: boolean): Emit =>
  () =>
    constant('bool', answer);

/** As in JavaScript, NaN is false. */
const isTrue: Emit = (b, _, x) => b.compare('lt', constant(x.type, 0), b.op('abs', x));

/** For each operation, the machine's way for each family of dtypes that has one. */
export const MACHINE_OPERATIONS: ReadonlyMap<string, Row> = new Map(
  Object.entries<Row>({
    add: arithmetic('add', 'or'),
    subtract: arithmetic('sub'),
    multiply: arithmetic('mul', 'and'),
    divide: { float: binary('div') },
    truncDivide: { int: division('div') },
    fmod: { int: division('rem') },
    negative: { int: wrapping(unary('neg')), float: unary('neg') },
    abs: { bool: same, int: absolute, float: unary('abs') },
    min: extreme('min', 'and'),
    max: extreme('max', 'or'),
    floor: rounding('floor'),
    ceil: rounding('ceil'),
    trunc: rounding('trunc'),
    round: rounding('nearest'),
    roundHalfUp: { bool: same, int: same },
    equal: comparison('eq'),
    less: comparison('lt'),
    lessEqual: comparison('le'),
    isNaN: { bool: always(false), int: always(false) },
    isFinite: { bool: always(true), int: always(true) },
    isTrue: { float: isTrue },
    bitwiseAnd: bitwise('and'),
    bitwiseOr: bitwise('or'),
    bitwiseXor: bitwise('xor'),
    invert: { bool: unary('not'), int: wrapping(unary('not')) },
    leftShift: { int: wrapping(shift('shl')) },
    rightShift: { int: shift('shr') },
    clz: { int: leadingZeros },
    sqrt: { float: unary('sqrt') },
    conj: { int: same, float: same },
  }),
);
