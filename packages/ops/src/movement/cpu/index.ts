import { permutationOf, type Kernel } from '@opyard/core';
import { matrixOf, mlMatrixKernel } from '../../ml-matrix-kernel.js';
import { Transpose } from '../functions.js';

const transpose = mlMatrixKernel(Transpose, (inputs, { axes }) => {
  const { tensor, shape } = inputs.at(0);
  return permutationOf(axes, shape.length)[0] === 1 ? matrixOf(tensor).transpose() : matrixOf(tensor);
});

export default [transpose] satisfies Kernel[];
