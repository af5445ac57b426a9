// How the sparse kernels get at their operands, for the two dtypes that they compute in.
import { resultType, type BufferArg, type DType } from '@opyard/core';
import { add, load, min, mul, type Expr } from '../../wasm/expressions.js';
import type { FunctionBuilder } from '../../wasm/function-builder.js';

const FLOATS = {
  float32: { bytes: 4, scalar: 'f32', vector: 'f32x4', splat: 'v128.load32_splat', store: 'v128.store32_lane' },
  float64: { bytes: 8, scalar: 'f64', vector: 'f64x2', splat: 'v128.load64_splat', store: 'v128.store64_lane' },
} as const;

export type Float = (typeof FLOATS)[keyof typeof FLOATS];

export const floatOf = (dtype: DType): Float => FLOATS[dtype as keyof typeof FLOATS];

/** True if the product of two inputs is one of these floats, or else why that declines the call. */
export const givesFloats = ([a, b]: readonly BufferArg[]): true | string =>
  resultType(a!, b!) in FLOATS || 'it needs a float32 or float64 result';

/** Element `at` of the int32 array that a word points to, held to `most` in case its owner has written to it. */
export function indexAt(fn: FunctionBuilder, array: string, at: Expr, most: string): Expr {
  return fn.let(min(fn.let(load('i32.load', add(fn.word(array), mul(at, 4)))), fn.word(most)));
}
