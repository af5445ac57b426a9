import { defineFamily } from '../define-family.js';
import cpu from './cpu/index.js';
import cpuThin from './cpu/thin/index.js';
import { contractions } from './dot.js';
import { summation } from './einsum.js';
import gpu from './gpu/index.js';
import gpuThin from './gpu/thin/index.js';
import { gradients } from './gradients.js';
import { matrixProduct } from './matmul.js';
import { inOwnDType, mixedProduct } from './mixed.js';
import { quantization } from './quantization.js';
import { quantizedProduct } from './quantized-matmul.js';

export * from './functions.js';

/** Products of matrices and vectors. */
export default defineFamily('products', {
  portable: [matrixProduct, mixedProduct, contractions, summation, quantization, quantizedProduct, gradients],
  tuned: [cpu.map(inOwnDType), cpuThin, gpu.map(inOwnDType), gpuThin],
});
