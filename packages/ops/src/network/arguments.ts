import { OpyardError, dtypesOfKind, formatSpec, isInteger, kindOf, resultType, sameShape } from '@opyard/core';
import type { DType, Shape, TensorSpec } from '@opyard/core';

/** The dtypes of a layer that only makes sense for fractions. */
export const FLOATS = dtypesOfKind('float');

/** The dtypes of a layer that only adds, multiplies, compares and moves. */
export const REALS = dtypesOfKind('float', 'int', 'uint');

/** The dtype that a layer's values promote to. */
export function promoted(...values: TensorSpec[]): DType {
  const dtype = resultType(...values);
  if (kindOf(dtype) !== 'complex') return dtype;
  throw new OpyardError('DTYPE_MISMATCH', `It takes real values, not ${dtype}.`);
}

/** Refuses an argument of any other shape. */
export function expectShape(name: string, argument: TensorSpec, shape: Shape): void {
  if (sameShape(argument.shape, shape)) return;
  throw new OpyardError(
    'SHAPE_MISMATCH',
    `'${name}' must have shape [${shape.join(',')}], but is ${formatSpec(argument)}.`,
  );
}

/** Refuses positions or labels that are not whole numbers. */
export function expectIntegers(name: string, argument: TensorSpec): void {
  if (isInteger(argument.dtype)) return;
  throw new OpyardError(
    'DTYPE_MISMATCH',
    `'${name}' must hold integers, but is ${formatSpec(argument)}. Make it with { dtype: 'int32' }.`,
  );
}

/** The lengths of an argument that must be a matrix. */
export function twoAxes(name: string, argument: TensorSpec) {
  if (argument.shape.length === 2) return argument.shape as readonly [number, number];
  throw new OpyardError('SHAPE_MISMATCH', `'${name}' must be a matrix, but is ${formatSpec(argument)}.`);
}

/** The lengths of a shape that must have four axes. */
export function fourAxes(name: string, shape: Shape, axes = 'batch, channels, height, width') {
  if (shape.length === 4) return shape as readonly [number, number, number, number];
  throw new OpyardError('SHAPE_MISMATCH', `'${name}' must be [${axes}], not [${shape.join(',')}].`);
}

/** The result of a layer whose arguments, given by name, all have the shape of the first. */
export function alike(named: Record<string, TensorSpec>): TensorSpec {
  const values = Object.values(named);
  const { shape } = values[0]!;
  for (const [name, value] of Object.entries(named)) expectShape(name, value, shape);
  return { shape, dtype: promoted(...values) };
}
