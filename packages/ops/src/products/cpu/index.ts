import type { Kernel } from '@opyard/core';
import { matMulKernels } from './matmul.js';
import { matrixVector } from './matrix-vector.js';
import { mlMatrixProduct } from './ml-matrix.js';

export default [...matMulKernels, matrixVector, mlMatrixProduct] satisfies Kernel[];
