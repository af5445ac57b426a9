// The instructions of the two dtypes that hand-written kernels compute in.
import type { DType } from '@opyard/core';
import { v128 } from './expressions.js';
import type { FunctionBuilder, Local } from './function-builder.js';

/** The names that differ between float32 and float64. */
export const FLOATS = {
  float32: { bytes: 4, scalar: 'f32', vector: 'f32x4', splat: 'v128.load32_splat', store: 'v128.store32_lane' },
  float64: { bytes: 8, scalar: 'f64', vector: 'f64x2', splat: 'v128.load64_splat', store: 'v128.store64_lane' },
} as const;

/** A row of {@link FLOATS}. */
export type Float = (typeof FLOATS)[keyof typeof FLOATS];

/** The row of a dtype that is known to have one. */
export const floatOf = (dtype: DType): Float => FLOATS[dtype as keyof typeof FLOATS];

/** A float in every lane. It is hoisted, since an engine builds a vector constant anew at each use. */
export function splat(fn: FunctionBuilder, value: number, bytes = 4): Local {
  const vector = bytes === 4 ? new Float32Array(4) : new Float64Array(2);
  return fn.hoist(`splat ${bytes} ${value}`, () => v128(vector.fill(value)));
}
