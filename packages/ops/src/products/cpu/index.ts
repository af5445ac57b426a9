import type { Kernel } from '@opyard/core';
import { matMulKernels } from './matmul.js';
import { matrixVector } from './matrix-vector.js';

export default [...matMulKernels, matrixVector] satisfies Kernel[];
