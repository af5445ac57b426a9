import { Matrix } from 'ml-matrix';
import { matrixOf, mlMatrixKernel } from '../../ml-matrix-kernel.js';
import { MatMul, asMatrices } from '../matmul.js';

/** MatMul by ml-matrix's own product. */
export const mlMatrixProduct = mlMatrixKernel(MatMul, (inputs, config, output) => {
  const [a, b] = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, output.tensor, config as never);
  return new Matrix(matrixOf(a)).mmul(new Matrix(matrixOf(b)));
});
