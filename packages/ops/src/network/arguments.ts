import { OpyardError, dtypesOfKind, formatSpec, kindOf, resultType, sameShape } from '@opyard/core';
import type { DType, Shape, TensorSpec } from '@opyard/core';

/** The dtypes of a layer that only makes sense for fractions. */
export const FLOATS = dtypesOfKind('float');

/** The dtypes of a layer that only adds, multiplies, compares and moves. */
export const REALS = dtypesOfKind('float', 'int', 'uint');

/** The dtype that a layer computes in: float16 only stores. */
export const wide = (dtype: DType): DType => (dtype === 'float16' ? 'float32' : dtype);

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
