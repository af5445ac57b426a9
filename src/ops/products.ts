import cpu from '@opyard/cpu/kernels/products/index';
import gpu from '@opyard/gpu/kernels/products/index';
import portable from '@opyard/ops/products/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/products/index';

/** Products of matrices and vectors. */
export default defineFamily('products', { portable, tuned: [cpu, gpu] });
