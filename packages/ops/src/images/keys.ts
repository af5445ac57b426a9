import { bytesOf, kindOf, type DType } from '@opyard/core';

/** Integers that are ordered as a dtype's values are, with NaN last. Zero's key is zero. */
export interface Keys {
  readonly dtype: DType;
  /** Kernel source that defines `keyOf(value)` and `valueOf(key)`. */
  readonly functions: string;
}

/** The keys of a real dtype. Integers compare faster than floats that may be NaN, and can be halved exactly. */
export function keysOf(dtype: DType): Keys {
  if (kindOf(dtype) !== 'float') {
    const key = bytesOf(dtype) < 4 ? 'int32' : dtype;
    return {
      dtype: key,
      functions: `function keyOf(x) { return ${key}(x); } function valueOf(x) { return ${dtype}(x); }`,
    };
  }
  const bits = dtype === 'float64' ? 64 : 32;
  // A negative float's magnitude bits are inverted, which is its own inverse.
  const functions = /* js */ `
    function turned(bits) { return bits ^ int${bits}(uint${bits}(bits >> ${bits - 1}) >> 1); }
    function keyOf(x) { return isNaN(x) ? int${bits}(~uint${bits}(0) >> 1) : turned(int${bits}(toBits(float${bits}(x)))); }
    function valueOf(key) { return ${dtype}(fromBits(turned(key))); }`;
  return { dtype: `int${bits}`, functions };
}
