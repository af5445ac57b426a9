import { broadcastShapes, partsOf, sizeOf, type Device, type DType, type Kernel, type Shape } from '@opyard/core';
import { MatMul } from '@opyard/ops';
import type { Library } from '../library/index.js';
import { nativeKernel } from '../native-kernel.js';
import { acceptsFactors, multiply, toolsOf, turned } from './multiply.js';

/** Up to this many rows or columns, packing the other factor costs more than the built-in kernels' one read of it. */
const THIN = 8;
/** With fewer multiplications, the call itself costs more than the library saves. */
const LEAST_WORK = 2 ** 18;
/** The library does a product of up to this many multiplications on one thread. */
const WORK_FOR_ONE_THREAD = 2 ** 20;

/** Whether the library is the faster for `count` products of [m, k] by [k, n], which it does one after another. */
export function productsPay(device: Device, dtype: DType, count: number, m: number, k: number, n: number): boolean {
  const work = m * k * n * partsOf(dtype) ** 2;
  if (Math.min(m, k, n) <= THIN || work < LEAST_WORK) return false;
  // The built-in kernel shares a batch among all threads.
  return work > WORK_FOR_ONE_THREAD || count === 1 || device.info.threads === 1;
}

/** A batch of left factors that all meet one matrix is just more rows, and that matrix is then packed once. */
const isOneProduct = (a: Shape, b: Shape) => a.length > 2 && sizeOf(b.slice(0, -2)) === 1;

/** The kernels of MatMul. */
export const matMulKernels = (library: Library): Kernel[] =>
  nativeKernel(library, MatMul, {
    handles: { strided: true, add: true, wholeOutput: true },
    accepts: (inputs, _, { outputs }) => acceptsFactors([...inputs, ...outputs]),
    isFaster([a, b], { transposeA }, { device, outputs: [y] }) {
      if (a.shape.length === 1 || b.shape.length === 1) return false;
      const [count, k] = [sizeOf(y!.shape.slice(0, -2)), a.shape.at(transposeA ? -2 : -1)!];
      const [m, n] = y!.shape.slice(-2) as [number, number];
      return isOneProduct(a.shape, b.shape)
        ? productsPay(device, a.dtype, 1, count * m, k, n)
        : productsPay(device, a.dtype, count, m, k, n);
    },
    calc([first, second], [{ tensor: result, mode }], context) {
      const { transposeA, transposeB } = context.config;
      let [a, b, y] = [first.tensor, second.tensor, result];
      a = a.shape.length === 1 ? a.reshape([1, -1]) : transposeA ? turned(a) : a;
      b = b.shape.length === 1 ? b.reshape([-1, 1]) : transposeB ? turned(b) : b;
      const [m, k, n] = [a.shape.at(-2)!, a.shape.at(-1)!, b.shape.at(-1)!];
      if (isOneProduct(a.shape, b.shape) && y.layout.contiguous)
        [a, b, y] = [a.reshape([-1, k]), b.reshape([k, n]), y.reshape([-1, n])];
      else if (first.shape.length === 1 || second.shape.length === 1)
        y = y.reshape([...broadcastShapes(a.shape.slice(0, -2), b.shape.slice(0, -2)), m, n]);
      multiply(toolsOf(library, context), a, b, y, mode);
    },
  });
