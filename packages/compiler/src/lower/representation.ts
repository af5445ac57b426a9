// How each dtype is held: in cells in memory, and in machine values while it is computed with.
import { bytesOf, isHalf, isInteger, kindOf, realOf, type DType } from '../dtype/table.js';
import { constant, type Builder } from '../ir/builder.js';
import { machineOfCell, type Cell, type Machine, type Term } from '../ir/ir.js';

/** The cell that stores a dtype, or each part of a complex one. */
export function cellOf(dtype: DType): Cell {
  return dtype === 'bool' ? 'uint8' : isHalf(dtype) ? 'uint16' : (realOf(dtype) as Cell);
}

/** The machine type of a dtype's values. A value in half precision is a float32 that has been rounded. */
export function machineOf(dtype: DType): Machine {
  return dtype === 'bool' ? 'bool' : isHalf(dtype) ? 'float32' : machineOfCell(cellOf(dtype));
}

/** The cell that a decoded value came from, so that merely moving it keeps its bits and costs nothing. */
const origins = new WeakMap<Term, Term>();

/** The value of a loaded cell. */
export function decode(b: Builder, cell: Term, dtype: DType): Term {
  if (!isHalf(dtype)) return b.convert(cell, machineOf(dtype));
  const value = HALVES[dtype].from(b, cell);
  origins.set(value, cell);
  return value;
}

/** The cell that stores a value. */
export function encode(b: Builder, value: Term, dtype: DType): Term {
  return isHalf(dtype)
    ? (origins.get(value) ?? HALVES[dtype].to(b, value))
    : b.convert(value, machineOfCell(cellOf(dtype)));
}

/** Brings a result computed in the machine type back into the dtype's range or precision. */
export function narrow(b: Builder, value: Term, dtype: DType): Term {
  if (isHalf(dtype)) return decode(b, HALVES[dtype].to(b, value), dtype);
  const spare = 32 - 8 * bytesOf(dtype);
  if (!isInteger(dtype) || spare <= 0) return value;
  return kindOf(dtype) === 'uint' ? b.op('and', value, -1 >>> spare) : b.op('shr', b.op('shl', value, spare), spare);
}

/** The difference between the exponent biases of float32 and float16, in place. */
const REBIAS = (127 - 15) << 23;

function fromFloat16(b: Builder, half: Term): Term {
  const magnitude = b.op('and', half, 0x7fff);
  const shifted = b.op('shl', magnitude, 13);
  const subnormal = b.bitcast(b.op('mul', b.convert(b.bitcast(magnitude, 'int32'), 'float32'), 2 ** -24), 'uint32');
  const normal = b.select(
    b.compare('lt', magnitude, 0x7c00),
    b.op('add', shifted, REBIAS),
    b.op('or', shifted, 0x7f800000),
  );
  const bits = b.select(b.compare('lt', magnitude, 0x400), subnormal, normal);
  return b.bitcast(b.op('or', bits, b.op('shl', b.op('and', half, 0x8000), 16)), 'float32');
}

function toFloat16(b: Builder, value: Term): Term {
  const bits = b.bitcast(value, 'uint32');
  const magnitude = b.op('and', bits, 0x7fffffff);
  const odd = b.op('and', b.op('shr', magnitude, 13), 1);
  const normal = b.op('min', b.op('shr', b.op('add', b.op('add', magnitude, 0xfff - REBIAS), odd), 13), 0x7c00);
  // Floats from 0.5 to 1 are 2^-24 apart, as float16's subnormals are, so this addition rounds to them.
  const subnormal = b.op('sub', b.bitcast(b.op('add', b.bitcast(magnitude, 'float32'), 0.5), 'uint32'), 0x3f000000);
  const number = b.select(b.compare('lt', magnitude, 113 << 23), subnormal, normal);
  const half = b.select(b.compare('le', magnitude, 0x7f800000), number, constant('uint32', 0x7e00));
  return b.op('or', half, b.op('and', b.op('shr', bits, 16), 0x8000));
}

function toBfloat16(b: Builder, value: Term): Term {
  const bits = b.bitcast(value, 'uint32');
  const odd = b.op('and', b.op('shr', bits, 16), 1);
  const number = b.op('shr', b.op('add', b.op('add', bits, 0x7fff), odd), 16);
  return b.select(b.compare('le', b.op('and', bits, 0x7fffffff), 0x7f800000), number, constant('uint32', 0x7fc0));
}

const HALVES = {
  float16: { from: fromFloat16, to: toFloat16 },
  bfloat16: { from: (b: Builder, cell: Term) => b.bitcast(b.op('shl', cell, 16), 'float32'), to: toBfloat16 },
};

/** A float64 as a float32 whose last bit records any inexactness, so that rounding it again is rounding once. */
export function roundToOdd(b: Builder, value: Term): Term {
  const rounded = b.convert(value, 'float32');
  const [exact, near] = [b.op('abs', value), b.op('abs', b.convert(rounded, 'float64'))];
  const bits = b.bitcast(rounded, 'uint32');
  const above = b.compare('lt', exact, near);
  const truncated = b.select(above, b.op('sub', bits, 1), bits);
  return b.bitcast(
    b.select(b.op('or', above, b.compare('lt', near, exact)), b.op('or', truncated, 1), bits),
    'float32',
  );
}
