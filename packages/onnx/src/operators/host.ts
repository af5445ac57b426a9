// Arithmetic on the small values that the host knows, such as shapes. Whatever it declines is done on the device.
import { broadcastShapes, castScalar, isInteger, rowMajorStrides, sizeOf, type DType, type Shape } from '@opyard/core';
import { HOST_SIZE, known, type Value } from '../run/value.js';

/** The elements of a known value, as a view with these strides and offset has them. */
export function viewed(
  { dtype, elements }: Value,
  shape: Shape,
  strides: readonly number[],
  offset = 0,
): Value | undefined {
  if (!elements || sizeOf(shape) > HOST_SIZE) return undefined;
  const steps = rowMajorStrides(shape);
  const place = (flat: number) =>
    shape.reduce((sum, length, axis) => sum + (Math.floor(flat / steps[axis]!) % length) * strides[axis]!, offset);
  return known(
    dtype,
    shape,
    Array.from({ length: sizeOf(shape) }, (_, flat) => elements[place(flat)]!),
  );
}

/** A known value, repeated to fill a shape that it broadcasts to. */
export function repeated(value: Value, shape: Shape): Value | undefined {
  const own = rowMajorStrides(value.shape).map((stride, axis) => (value.shape[axis] === 1 ? 0 : stride));
  return viewed(
    value,
    shape,
    shape.map((_, axis) => own[axis - shape.length + own.length] ?? 0),
  );
}

/** A function of the elements of known values, which broadcast. Integers are declined unless a number holds them exactly. */
export function mapped(
  values: readonly Value[],
  dtype: DType,
  apply: (...numbers: number[]) => number | boolean,
): Value | undefined {
  if (!values.every(({ elements }) => elements)) return undefined;
  const shape = broadcastShapes(...values.map((value) => value.shape));
  if (sizeOf(shape) > HOST_SIZE) return undefined;
  const columns = values.map((value) => repeated(value, shape)!.elements!.map(Number));
  const results = columns[0]!.map((_, i) => apply(...columns.map((column) => column[i]!)));
  const integers = [...columns.filter((_, i) => isInteger(values[i]!.dtype)), isInteger(dtype) ? results : []].flat();
  if (!integers.every(Number.isSafeInteger)) return undefined;
  return known(
    dtype,
    shape,
    results.map((result) => castScalar(isInteger(dtype) ? BigInt(result) : result, dtype)),
  );
}
