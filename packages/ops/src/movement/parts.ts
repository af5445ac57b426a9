// What Functions that write their result a part at a time have in common.
import { BufferArg, OpyardError, kindOf, resultType } from '@opyard/core';
import type { AxisSlice, DTypeKind, KernelContext, Tensor, TensorSpec } from '@opyard/core';
import { Map } from '../primitives/functions.js';

/** A part of an output, with its mode. */
export const partOf = ({ tensor, mode }: BufferArg, slices: readonly AxisSlice[]): BufferArg =>
  new BufferArg(tensor.slice(...slices), mode);

/** Writes `source` to `target`, in the target's dtype. */
export function copyInto(calc: KernelContext['calc'], source: Tensor | BufferArg, target: Tensor | BufferArg): void {
  if (target.size > 0) calc(Map, [source], [target], { code: '(x) => x', dtype: target.dtype });
}

const GENERALITY: Record<DTypeKind, number> = { bool: 0, uint: 1, int: 1, float: 2, complex: 3 };

/** Refuses values of a more general kind than the tensor that they are to be written to. */
export function checkAssignable(name: string, values: TensorSpec, x: TensorSpec): void {
  const dtype = resultType(values);
  if (GENERALITY[kindOf(dtype)] <= GENERALITY[kindOf(x.dtype)]) return;
  throw new OpyardError('DTYPE_MISMATCH', `'${name}' is ${dtype}, which ${x.dtype} cannot hold. Convert it with Cast.`);
}
