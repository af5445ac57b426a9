// The dtypes that sums, products and means are computed in.
import { isHalf, isInexact, kindOf, type DType } from '@opyard/core';

/** The dtype that NumPy sums and multiplies a dtype in. */
export function totalDType(dtype: DType): DType {
  return isInexact(dtype) ? dtype : kindOf(dtype) === 'uint' ? 'uint64' : 'int64';
}

/** The dtype of a mean: that of the elements, or float64 for integers. */
export function meanDType(dtype: DType): DType {
  return isInexact(dtype) ? dtype : 'float64';
}

/** The dtype that results of a dtype are computed in: half precision is too coarse to accumulate in. */
export function workingDType(dtype: DType): DType {
  return isHalf(dtype) ? 'float32' : dtype;
}

/** Kernel source that converts an element to `dtype` for accumulating. Half precision accumulates in float32. */
export function loadAs(dtype: DType): string {
  return isHalf(dtype) ? `(x) => float32(${dtype}(x))` : `(x) => ${dtype}(x)`;
}

/** The config of a Reduce that adds. NumPy starts from +0, so a sum of negative zeros is +0. */
export function summing(dtype: DType) {
  return { code: '(a, b) => a + b', identity: 0, ...(isInexact(dtype) && { store: '(sum) => sum + 0' }) };
}

/** Kernel source for the root of a sum of squares. At 0 its gradient is 0, where that of `sqrt` is infinite. */
export const ROOT = '(sum) => (sum === 0 ? 0 : sqrt(sum))';
