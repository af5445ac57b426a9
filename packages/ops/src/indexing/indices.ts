// How Take and Scatter read their indices.
import { OpyardError, formatSpec, isInteger, normalizeAxis, resultType, sizeOf } from '@opyard/core';
import type { BufferArg, DType, KernelContext, Shape, Tensor, TensorSpec } from '@opyard/core';
import { Map } from '../primitives/functions.js';
import { namingStrays, type Allowed } from '../strays.js';

/** The shape of what `indices` select along an axis of `x`. */
export function selectedShape(x: TensorSpec, indices: TensorSpec, given: number): Shape {
  const axis = normalizeAxis(given, x.shape.length);
  if (!isInteger(resultType(indices))) {
    const hint = "Make them with { dtype: 'int32' }, or convert them with Cast.";
    throw new OpyardError('DTYPE_MISMATCH', `'indices' must be integers, not ${indices.dtype}. ${hint}`);
  }
  if (x.shape[axis] === 0 && sizeOf(indices.shape) > 0) {
    throw new OpyardError('OUT_OF_RANGE', `No index is inside axis ${axis} of ${formatSpec(x)}.`);
  }
  if (x.shape[axis]! >= 2 ** 31) throw new OpyardError('LIMIT', 'An indexed axis has fewer than 2^31 elements.');
  return x.shape.toSpliced(axis, 1, ...indices.shape);
}

/** A shape as three lengths: of all that is before an axis, of the axis, and of all that is after it. */
export function around(shape: Shape, given: number): [outer: number, length: number, inner: number] {
  const axis = normalizeAxis(given, shape.length);
  return [sizeOf(shape.slice(0, axis)), shape[axis]!, sizeOf(shape.slice(axis + 1))];
}

const POSITION = `(index) => {
  const inside = index >= -length && index < length;
  check(inside, 'An index is outside the axis. For an axis of length n, use -n to n - 1.');
  return !inside ? 0 : index < 0 ? int32(index) + length : int32(index);
}`;

/** The indices of an axis. */
export const indicesOf = (length: number): Allowed => ({
  least: -length,
  greatest: length - 1,
  refuse: (index) => `The index ${index} is outside an axis of length ${length}. Use ${-length} to ${length - 1}.`,
});

/**
 * Gives indices as a fresh tensor of positions from 0 to before `length`. One that is outside fails the call before any
 * output is written; a device that reports that late goes on with position 0.
 */
export type PositionsOf<Context> = (context: Context, indices: BufferArg, length: number, dtype: DType) => Tensor;

/** The {@link PositionsOf} of any device. */
export const positionsOf: PositionsOf<Pick<KernelContext, 'call' | 'device'>> = (context, indices, length, dtype) =>
  namingStrays(indices, indicesOf(length), context, () => {
    return context.call(Map, [indices], { code: POSITION, constants: { length }, dtype })[0]!;
  });
