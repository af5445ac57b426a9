// What an IR operation comes to when some of its operands are constants.
import { castScalar } from '../dtype/scalars.js';
import { storageArrayOf, type Scalar } from '../dtype/table.js';
import { constant } from '../ir/builder.js';
import type { Machine, Opcode, Term } from '../ir/ir.js';

type Fold<Operand> = Partial<Record<Opcode, (x: Operand, y: Operand) => Scalar>>;

const BOOLS: Fold<boolean> = { and: (x, y) => x && y, or: (x, y) => x || y, xor: (x, y) => x !== y, not: (x) => !x };

/** Rounding these from a double to float32 gives what float32 arithmetic does. */
const FLOATS: Fold<number> = {
  add: (x, y) => x + y,
  sub: (x, y) => x - y,
  mul: (x, y) => x * y,
  div: (x, y) => x / y,
  neg: (x) => -x,
  abs: Math.abs,
  eq: (x, y) => x === y,
  lt: (x, y) => x < y,
  le: (x, y) => x <= y,
  convert: (x) => x,
};

const INTEGERS: Fold<bigint> = {
  ...(FLOATS as unknown as Fold<bigint>),
  abs: (x) => (x < 0n ? -x : x),
  rem: (x, y) => x % y,
  min: (x, y) => (x < y ? x : y),
  max: (x, y) => (x > y ? x : y),
  and: (x, y) => x & y,
  or: (x, y) => x | y,
  xor: (x, y) => x ^ y,
  not: (x) => ~x,
  shl: (x, y) => x << y,
  shr: (x, y) => x >> y,
};

function ofConstants(opcode: Opcode, type: Machine, from: Machine, x: Scalar, y: Scalar): Term | undefined {
  let value: Scalar | undefined;
  if (opcode === 'bitcast') {
    const cell = new (storageArrayOf(from))(1).fill(x as never);
    value = new (storageArrayOf(type))(cell.buffer, 0, 1)[0];
    // JavaScript does not keep a NaN's bits.
    if (Number.isNaN(x) || Number.isNaN(value)) return undefined;
  } else if (from === 'bool') value = BOOLS[opcode]?.(Boolean(x), Boolean(y));
  else if (from.startsWith('float')) value = FLOATS[opcode]?.(Number(x), Number(y));
  else value = INTEGERS[opcode]?.(BigInt(x), BigInt(y));
  return value === undefined ? undefined : { kind: 'constant', type, value: castScalar(value, type) };
}

/** With a constant that leaves the other operand as it is, or that decides the result. Floats have signed zeros. */
function ofOneConstant(opcode: Opcode, x: Term, y: Term, commuted = false): Term | undefined {
  if (x.type.startsWith('float')) return undefined;
  if (y.kind !== 'constant') {
    return !commuted && ['add', 'mul', 'and', 'or', 'xor'].includes(opcode)
      ? ofOneConstant(opcode, y, x, true)
      : undefined;
  }
  const value = Number(y.value);
  if (value === 0 && ['add', 'sub', 'or', 'xor', 'shl', 'shr'].includes(opcode)) return x;
  if (value === 0 && (opcode === 'mul' || opcode === 'and')) return constant(x.type, 0);
  if (value !== 1) return undefined;
  if (x.type === 'bool') return opcode === 'and' ? x : opcode === 'or' ? y : undefined;
  return opcode === 'mul' ? x : undefined;
}

/** A term that is the result of the operation already, if there is one. */
export function fold(opcode: Opcode, type: Machine, [x, y, z]: readonly [Term, Term?, Term?]): Term | undefined {
  if (opcode === 'copy') return x;
  if (opcode === 'select') return x.kind === 'constant' ? (x.value ? y : z) : y === z ? y : undefined;
  if (x.kind === 'constant' && (!y || y.kind === 'constant'))
    return ofConstants(opcode, type, x.type, x.value, y?.value ?? 0);
  return y && ofOneConstant(opcode, x, y);
}
