import { broadcastShapes, type AnyFunction, type Kernel } from '@opyard/core';
import { Matrix } from 'ml-matrix';
import { matrixOf, mlMatrixKernel } from '../../ml-matrix-kernel.js';
import { Add, Copy, Divide, Multiply, Subtract } from '../functions.js';

function arithmetic(fn: AnyFunction, method: 'add' | 'sub' | 'mul' | 'div'): Kernel {
  return mlMatrixKernel(fn, (inputs, _, { dtype }) => {
    const shape = [1, 1, ...broadcastShapes(...inputs.all.map((input) => input.shape))].slice(-2) as [number, number];
    const [a, b] = inputs.all.map((input) => {
      if (!input.isScalar) return matrixOf(input.tensor, shape);
      return dtype === 'float32' ? Math.fround(Number(input.scalar)) : Number(input.scalar);
    });
    return (typeof a === 'number' ? new Matrix(...shape).fill(a) : new Matrix(a!))[method](b!);
  });
}

export default [
  arithmetic(Add, 'add'),
  arithmetic(Subtract, 'sub'),
  arithmetic(Multiply, 'mul'),
  arithmetic(Divide, 'div'),
  mlMatrixKernel(Copy, (inputs) => matrixOf(inputs.at(0).tensor)),
] satisfies Kernel[];
