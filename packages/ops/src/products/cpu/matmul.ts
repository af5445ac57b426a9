import { kernel, sizeOf, type BufferArg, type ConfigOutput, type Tensor } from '@opyard/core';
import type { CpuDevice } from '@opyard/cpu';
import { MatMul } from '../functions.js';
import { asMatrices } from '../matmul.js';
import { axis } from './contraction.js';
import { planSummation, type Indices } from './summation.js';
import { acceptsFactors, wideningKernel } from './widening.js';

type Config = ConfigOutput<typeof MatMul.config>;

/** A batch axis along which one factor repeats is just more rows, or more columns, so that factor is packed less often. */
function indicesOf([a, b, c]: readonly [Tensor, Tensor, Tensor]): Indices {
  const [row, column] = [c.shape.length - 2, c.shape.length - 1];
  const batch = c.shape
    .slice(0, row)
    .map((length, i) => ({ length, a: a.strides[i]!, b: b.strides[i]!, c: c.strides[i]! }));
  return {
    batch: batch.filter((each) => each.a !== 0 && each.b !== 0),
    rows: [...batch.filter((each) => each.b === 0), axis(c.shape[row]!, { a: a.strides[row]!, c: c.strides[row]! })],
    columns: [
      ...batch.filter((each) => each.a === 0 && each.b !== 0),
      axis(c.shape[column]!, { b: b.strides[column]!, c: c.strides[column]! }),
    ],
    depth: [axis(a.shape[column]!, { a: a.strides[column]!, b: b.strides[row]! })],
  };
}

/** Packing pays only if each element is then used a few times. Otherwise the portable kernel's one read is faster. */
function reusesElements([a, b]: readonly BufferArg[], { transposeA, transposeB }: Config): true | string {
  const batchOf = ({ shape }: BufferArg) => sizeOf(shape.slice(0, -2));
  const linesOf = (x: BufferArg, axis: number, other: BufferArg) =>
    (x.shape.length > 1 ? x.shape.at(axis)! : 1) * (batchOf(other) === 1 ? batchOf(x) : 1);
  const [rows, columns] = [linesOf(a!, transposeA ? -1 : -2, b!), linesOf(b!, transposeB ? -2 : -1, a!)];
  return (
    (rows > 1 && columns > 1 && rows * columns > 16) || 'it needs more than a vector or a 4x4 matrix as its result'
  );
}

/** With inputs of at most this many elements, the call itself is the cost, and a planned kernel's is the least. */
const TINY = 128;

const gemm = kernel(MatMul, 'cpu', {
  name: 'wasm',
  handles: { strided: true, add: true, wholeOutput: true },
  accepts(inputs, config) {
    const answer = acceptsFactors(inputs);
    return answer !== true || inputs.every(({ size }) => size <= TINY) ? answer : reusesElements(inputs, config);
  },
  plan(inputs, outputs, { config, device }) {
    const matrices = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, outputs.at(0).tensor, config);
    return planSummation(device as CpuDevice, indicesOf(matrices), outputs.at(0));
  },
  calc: (inputs, outputs, context) => context.plan(inputs.at(0).tensor, inputs.at(1).tensor, outputs.at(0), context),
});

/** The tuned kernels of MatMul. */
export const matMulKernels = [wideningKernel(MatMul, reusesElements), gemm];
