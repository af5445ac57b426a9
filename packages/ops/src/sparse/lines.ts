// What the sparse kernels share.
import type { DType, KernelContext, Tensor } from '@opyard/core';
import { Cast } from '../elementwise/functions.js';

/** A sum of more terms than this is split into blocks of this many, which bounds its error and spreads its work. */
export const BLOCK = 256;

/** Statements that set `line` to the line that has the entry `entry`, by a binary search in `indptr`. */
export const FIND_LINE = `
  let line = int32(0);
  let past = int32(indptr.shape[0] - 1);
  for (let halvings = 0; halvings < 31; halvings++) {
    if (past - line <= 1) break;
    const middle = line + ((past - line) >> 1);
    if (indptr.at(middle) <= entry) line = middle;
    else past = middle;
  }`;

/** A tensor contiguous and in `dtype`: a temporary copy, unless it is so already. */
export function packed(x: Tensor, dtype: DType, { call }: Pick<KernelContext, 'call'>): Tensor {
  return x.layout.contiguous && x.dtype === dtype ? x : call(Cast, [x], { dtype })[0];
}
