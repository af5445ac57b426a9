import { op, type Expr } from './expressions.js';
import { FunctionBuilder } from './function-builder.js';

/** How a vector is divided into lanes. */
export type VectorShape = 'i32x4' | 'i64x2' | 'f32x4' | 'f64x2';

let relaxed: boolean | undefined;

/** Whether the engine has relaxed SIMD, and with it a multiply-add that the processor may fuse. */
function hasRelaxedSimd(): boolean {
  if (relaxed === undefined) {
    const fn = new FunctionBuilder([]);
    const vector = fn.local('v128');
    fn.set(vector, op('f32x4.relaxed_madd', vector, vector, vector));
    relaxed = WebAssembly.validate(fn.finish());
  }
  return relaxed;
}

/** `a * b + sum` in each lane, with one rounding where the engine can fuse them. */
export function multiplyAdd(shape: VectorShape, a: Expr, b: Expr, sum: Expr): Expr {
  return (shape === 'f32x4' || shape === 'f64x2') && hasRelaxedSimd()
    ? op(`${shape}.relaxed_madd`, a, b, sum)
    : op(`${shape}.add`, sum, op(`${shape}.mul`, a, b));
}
