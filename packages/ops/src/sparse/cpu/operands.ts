// Which operands the sparse kernels take, and how they read a structure.
import { resultType, type BufferArg } from '@opyard/core';
import { FLOATS, add, load, min, mul, type Expr, type FunctionBuilder } from '@opyard/cpu';

/** True if the product of two inputs is float32 or float64, or else why that declines the call. */
export const givesFloats = ([a, b]: readonly BufferArg[]): true | string =>
  resultType(a!, b!) in FLOATS || 'it needs a float32 or float64 result';

/** Element `at` of the int32 array that a word points to, held to `most` in case its owner has written to it. */
export function indexAt(fn: FunctionBuilder, array: string, at: Expr, most: string): Expr {
  return fn.let(min(fn.let(load('i32.load', add(fn.word(array), mul(at, 4)))), fn.word(most)));
}
