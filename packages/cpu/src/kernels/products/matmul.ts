import { kernel, type BufferArg, type ConfigOutput, type Tensor } from '@opyard/core';
import { MatMul } from '@opyard/ops';
import { asMatrices } from '@opyard/ops/products/matmul';
import type { CpuDevice } from '../../device.js';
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

/** With a vector no element is used twice, and the portable kernel's single pass runs at the speed of memory. */
function reusesElements([a, b]: readonly BufferArg[], { transposeA, transposeB }: Config): true | string {
  const across = ({ shape }: BufferArg, last: boolean) => (shape.length > 1 ? shape.at(last ? -1 : -2)! : 1);
  const plain = a!.shape.length <= 2 || b!.shape.length <= 2;
  const [rows, columns] = [across(a!, transposeA), across(b!, !transposeB)];
  const stacked = (x: BufferArg) => x.shape.slice(0, -2).some((length) => length > 1);
  return (
    ((rows > 1 || (plain && stacked(a!))) && (columns > 1 || (plain && stacked(b!)))) ||
    'a vector gains nothing from packing'
  );
}

const gemm = kernel(MatMul, 'cpu', {
  name: 'wasm',
  handles: { strided: true, add: true, wholeOutput: true },
  accepts(inputs, config) {
    const answer = acceptsFactors(inputs);
    return answer === true ? reusesElements(inputs, config) : answer;
  },
  plan(inputs, outputs, { config, device }) {
    const matrices = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, outputs.at(0).tensor, config);
    return planSummation(device as CpuDevice, indicesOf(matrices), outputs.at(0));
  },
  calc: (inputs, outputs, context) => context.plan(inputs.at(0).tensor, inputs.at(1).tensor, outputs.at(0), context),
});

/** The tuned kernels of MatMul. */
export const matMulKernels = [wideningKernel(MatMul, reusesElements), gemm];
