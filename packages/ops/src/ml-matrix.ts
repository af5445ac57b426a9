// The kernels named 'ml-matrix'. They compute in JavaScript numbers, so they take the two dtypes that those can stand for.
import { BufferArg, broadcastShapes, kernel, normalizeAxes, permutationOf, resultType } from '@opyard/core';
import type { AnyFunction, BufferArgs, DType, Kernel, Shape, Tensor } from '@opyard/core';
import type { CpuMatrix } from '@opyard/cpu';
import { Matrix, type AbstractMatrix } from 'ml-matrix';
import { Add, Copy, Divide, Multiply, Subtract } from './elementwise/index.js';
import { Transpose } from './movement/index.js';
import { MatMul } from './products/index.js';
import { asMatrices } from './products/matmul.js';
import { Max, Mean, Min, Sum } from './reduction/index.js';
import { CumSum } from './scan/index.js';

interface Config {
  readonly axis?: number | readonly number[];
  readonly axes?: readonly number[];
  readonly dtype?: DType;
  readonly exclusive?: boolean;
  readonly reverse?: boolean;
}

/** A tensor of rank 2 or less as a matrix; a vector is a row. */
function matrixOf(tensor: Tensor, shape: Shape = tensor.shape): CpuMatrix {
  return new BufferArg(tensor.broadcastTo([1, 1, ...shape].slice(-2))).matrix('cpu');
}

function accepts(inputs: readonly BufferArg[], config: Config): true | string {
  const dtypes = [
    resultType(...inputs),
    config.dtype,
    ...inputs.map((input) => (input.isScalar ? undefined : input.dtype)),
  ];
  if (dtypes.some((dtype) => dtype && dtype !== 'float32' && dtype !== 'float64')) return 'it needs float32 or float64';
  if (inputs.some(({ size }) => size === 0)) return 'it needs inputs that are not empty';
  return inputs.every(({ shape }) => shape.length <= 2) || 'it needs a rank of at most 2';
}

/** A kernel whose result is the values of a matrix, or of an array, in row-major order. */
function mlMatrix(
  fn: AnyFunction,
  compute: (inputs: BufferArgs, config: Config, output: BufferArg) => AbstractMatrix | number[],
): Kernel {
  return kernel(fn, 'cpu', {
    name: 'ml-matrix',
    priority: -1,
    handles: { wholeOutput: true },
    accepts,
    calc(inputs, outputs, { config }) {
      const result = compute(inputs, config, outputs.at(0));
      const values = outputs.at(0).array('cpu') as Float32Array;
      if (Array.isArray(result)) return values.set(result);
      for (let row = 0; row < result.rows; row++) values.set(result.getRow(row), row * result.columns);
    },
  });
}

function arithmetic(fn: AnyFunction, method: 'add' | 'sub' | 'mul' | 'div'): Kernel {
  return mlMatrix(fn, (inputs, _, { dtype }) => {
    const shape = [1, 1, ...broadcastShapes(...inputs.all.map((input) => input.shape))].slice(-2) as [number, number];
    const [a, b] = inputs.all.map((input) => {
      if (!input.isScalar) return matrixOf(input.tensor, shape);
      return dtype === 'float32' ? Math.fround(Number(input.scalar)) : Number(input.scalar);
    });
    return (typeof a === 'number' ? new Matrix(...shape).fill(a) : new Matrix(a!))[method](b!);
  });
}

function reduction(fn: AnyFunction, method: 'sum' | 'mean' | 'min' | 'max'): Kernel {
  return mlMatrix(fn, (inputs, { axis }) => {
    const { tensor, shape } = inputs.at(0);
    const matrix = matrixOf(tensor);
    const axes = normalizeAxes(axis, shape.length);
    if (axes.length === 0) return matrix;
    const by = axes.length === shape.length ? undefined : axes[0] === 0 ? 'column' : 'row';
    const along = (source: AbstractMatrix, name: typeof method) => (by ? source[name](by) : [source[name]()]);
    if (method === 'sum' || method === 'mean') return along(matrix, method);
    // ml-matrix passes over a NaN, but here it wins.
    const missing = along(new Matrix(matrix).apply(markNaN), 'sum');
    return along(matrix, method).map((value, i) => (missing[i] ? NaN : value));
  });
}

function markNaN(this: AbstractMatrix, row: number, column: number): void {
  this.set(row, column, Number(Number.isNaN(this.get(row, column))));
}

const cumSum = mlMatrix(CumSum, (inputs, { axis, exclusive, reverse }) => {
  const { tensor, shape } = inputs.at(0);
  const down = axis !== undefined && shape.length === 2 && normalizeAxes(axis, 2)[0] === 0;
  const lines = matrixOf(axis === undefined ? tensor.reshape([-1]) : down ? tensor.T : tensor);
  const sums = new Matrix(lines.rows, lines.columns);
  for (let row = 0; row < lines.rows; row++) {
    const line = reverse ? lines.getRow(row).reverse() : lines.getRow(row);
    const running = Matrix.rowVector(exclusive ? [0, ...line.slice(0, -1)] : line)
      .cumulativeSum()
      .getRow(0);
    sums.setRow(row, reverse ? running.reverse() : running);
  }
  return down ? sums.transpose() : sums;
});

/** The kernels that `prefer: 'ml-matrix'` chooses. */
export const mlMatrixKernels: readonly Kernel[] = [
  arithmetic(Add, 'add'),
  arithmetic(Subtract, 'sub'),
  arithmetic(Multiply, 'mul'),
  arithmetic(Divide, 'div'),
  reduction(Sum, 'sum'),
  reduction(Mean, 'mean'),
  reduction(Min, 'min'),
  reduction(Max, 'max'),
  cumSum,
  mlMatrix(Copy, (inputs) => matrixOf(inputs.at(0).tensor)),
  mlMatrix(Transpose, (inputs, { axes }) => {
    const { tensor, shape } = inputs.at(0);
    return permutationOf(axes, shape.length)[0] === 1 ? matrixOf(tensor).transpose() : matrixOf(tensor);
  }),
  mlMatrix(MatMul, (inputs, config, output) => {
    const [a, b] = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, output.tensor, config as never);
    return new Matrix(matrixOf(a)).mmul(new Matrix(matrixOf(b)));
  }),
];
