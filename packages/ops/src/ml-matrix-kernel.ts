// The kernels that `prefer: 'ml-matrix'` chooses compute in JavaScript numbers, so they take float32 and float64.
import { BufferArg, kernel, resultType } from '@opyard/core';
import type { AnyFunction, BufferArgs, DType, Kernel, Shape, Tensor } from '@opyard/core';
import type { CpuMatrix } from '@opyard/cpu';
import type { AbstractMatrix } from 'ml-matrix';

interface Config {
  readonly axis?: number | readonly number[];
  readonly axes?: readonly number[];
  readonly dtype?: DType;
  readonly exclusive?: boolean;
  readonly reverse?: boolean;
}

/** A tensor of rank 2 or less as a matrix; a vector is a row. */
export function matrixOf(tensor: Tensor, shape: Shape = tensor.shape): CpuMatrix {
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
export function mlMatrixKernel(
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
