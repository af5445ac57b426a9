import cpu from '@opyard/ops/products/cpu/index';
import gpu from '@opyard/ops/products/gpu/index';
import portable from '@opyard/ops/products/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/products/index';

/** Products of matrices and vectors. */
export default defineFamily('products', { portable, tuned: [cpu, gpu] });
