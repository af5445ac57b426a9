import type { DType } from '@opyard/core';
import { isSingle } from './work.js';

/** How the floats of a dtype, or of its parts, lie in their bits. */
export const bitsOf = (dtype: DType) =>
  isSingle(dtype)
    ? ({ float: 'float32', integer: 'int32', fraction: 23, bias: 127 } as const)
    : ({ float: 'float64', integer: 'int64', fraction: 52, bias: 1023 } as const);
