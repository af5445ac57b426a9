// The product of two stacks of matrices, on the tensors' own memory wherever BLAS can read it as it lies.
import { BufferArg, bytesOf, sizeOf } from '@opyard/core';
import type { ArgMode, Device, KernelContext, Tensor, TensorSpec } from '@opyard/core';
import { Copy } from '@opyard/ops';
import { isBlasDType, type BlasDType, type Lines } from '../library/blas.js';
import type { Library } from '../library/index.js';

/** What a product is computed with. */
export type Tools = Pick<KernelContext, 'device' | 'call' | 'calc' | 'empty'> & { readonly library: Library };

export const toolsOf = (library: Library, { device, call, calc, empty }: Omit<Tools, 'library'>): Tools => ({
  library,
  device,
  call,
  calc,
  empty,
});

/** What a kernel that multiplies answers first. Other built-in kernels cast what it declines, and call again. */
export function acceptsFactors(args: readonly TensorSpec[]): true | string {
  if (args.some(({ shape }) => sizeOf(shape) === 0)) return 'there is nothing to multiply';
  const { dtype } = args[0]!;
  const isUniform = isBlasDType(dtype) && args.every((each) => each.dtype === dtype);
  return isUniform || 'it needs one dtype throughout: float32, float64, complex64 or complex128';
}

/** How the matrices of a stack lie, if either their rows or their columns are dense, ascending and apart. */
function linesOf({ shape, strides }: Tensor): Lines | undefined {
  for (const areColumns of [false, true]) {
    const [outer, inner] = areColumns ? [-1, -2] : [-2, -1];
    const [lines, length] = [shape.at(outer)!, shape.at(inner)!];
    const step = lines === 1 ? length : strides.at(outer)!;
    if ((length === 1 || strides.at(inner) === 1) && step >= length) return { areColumns, lines, length, step };
  }
  return undefined;
}

/** Gives the bytes from the start of a stack's matrix on, by its number in the batch. */
function matricesOf(device: Device, { memory, offset, shape, strides, dtype }: Tensor): (index: number) => Uint8Array {
  const [bytes, width] = [device.bytes!(memory), bytesOf(dtype)];
  return (index) => {
    let start = offset;
    for (let axis = shape.length - 3, rest = index; axis >= 0; rest = Math.floor(rest / shape[axis--]!))
      start += (rest % shape[axis]!) * strides[axis]!;
    return bytes.subarray(start * width);
  };
}

/** Computes `y = a @ b`, or adds it. All have at least two axes, and the batch axes of `a` and `b` broadcast to `y`'s. */
export function multiply(tools: Tools, a: Tensor, b: Tensor, y: Tensor, mode: ArgMode = 'assign'): void {
  const { library, device, call, calc, empty } = tools;
  const [left, right, result] = [linesOf(a), linesOf(b), linesOf(y)];
  if (!left || !right) {
    using copy = call(Copy, [left ? b : a])[0];
    return multiply(tools, left ? a : copy, left ? copy : b, y, mode);
  }
  if (!result) {
    using dense = empty(y.shape, y.dtype);
    multiply(tools, a, b, dense);
    return calc(Copy, [dense], [new BufferArg(y, mode)]);
  }
  const [gemm, batch] = [library.gemm(y.dtype as BlasDType, left, right, result), y.shape.slice(0, -2)];
  const stackOf = (x: Tensor) =>
    matricesOf(device, batch.length > 0 ? x.broadcastTo([...batch, ...x.shape.slice(-2)]) : x);
  const [aAt, bAt, yAt] = [stackOf(a), stackOf(b), matricesOf(device, y)];
  for (let i = 0, count = sizeOf(batch); i < count; i++) gemm(aAt(i), bAt(i), yAt(i), mode === 'add');
}

/** A view with the last two axes swapped. */
export const turned = (x: Tensor): Tensor => x.transpose([...x.shape.slice(2).keys(), -1, -2]);
