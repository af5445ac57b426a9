import { f16round } from '@petamoriken/float16';
import { OpyardError } from '../errors.js';
import { fromBfloat16, toBfloat16 } from './bfloat16.js';
import { bytesOf, isInteger, kindOf, rangeOf, realOf, type DType, type Scalar } from './table.js';

/** True for a number, a bigint or a boolean. */
export function isScalar(value: unknown): value is Scalar {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean';
}

/** Whether an integer dtype holds a whole number. */
export function fits(value: number | bigint, dtype: DType): boolean {
  const range = rangeOf(dtype);
  return value >= range[0] && value <= range[1];
}

/**
 * Converts one value as Cast does: a bigint wraps, and a number is a float, which saturates.
 * The result is a bigint for a 64-bit integer dtype, a boolean for bool, and the real part for a complex dtype.
 */
export function castScalar(value: Scalar, dtype: DType): Scalar {
  if (dtype === 'bool') return Number(value) !== 0;
  if (!isInteger(dtype)) return roundTo(realOf(dtype), value);
  const bits = 8 * bytesOf(dtype);
  if (typeof value === 'bigint') {
    const wrapped = kindOf(dtype) === 'int' ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
    return bits === 64 ? wrapped : Number(wrapped);
  }
  const whole = Math.trunc(Number(value)) || 0;
  const saturated = fits(whole, dtype) ? whole : rangeOf(dtype)[whole < 0 ? 0 : 1];
  return bits === 64 ? BigInt(saturated) : Number(saturated);
}

/** Converts a value that a user wrote down: as {@link castScalar}, but an integer that does not fit is refused. */
export function fitScalar(value: Scalar, dtype: DType): Scalar {
  // Every small call with a scalar passes here, so the commonest case goes first.
  if (dtype === 'float32' && typeof value === 'number') return Math.fround(value);
  if (typeof value !== 'boolean' && isInteger(dtype) && !fits(value, dtype)) {
    const whole = typeof value === 'bigint' || Number.isInteger(value);
    const [low, high] = rangeOf(dtype);
    if (whole) throw new OpyardError('OUT_OF_RANGE', `${value} does not fit ${dtype}, which holds ${low} to ${high}.`);
  }
  return castScalar(value, dtype);
}

function roundTo(dtype: DType, value: Scalar): number {
  if (dtype === 'float64') return Number(value);
  if (dtype === 'float16') return f16round(Number(value));
  if (dtype === 'bfloat16') return fromBfloat16(toBfloat16(roundTo('float32', value)));
  if (typeof value !== 'bigint' || Number.isSafeInteger(Number(value))) return Math.fround(Number(value));
  // Going through a double would round twice. Keeping the dropped bits as one sticky bit makes the first step exact.
  return Math.fround(Number(value & 0x7ffn ? (value & ~0x7ffn) | 0x800n : value));
}
