import { normalizeAxes, type Kernel } from '@opyard/core';
import { Matrix } from 'ml-matrix';
import { matrixOf, mlMatrixKernel } from '../../ml-matrix-kernel.js';
import { CumSum } from '../functions.js';

const cumSum = mlMatrixKernel(CumSum, (inputs, { axis, exclusive, reverse }) => {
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

export default [cumSum] satisfies Kernel[];
