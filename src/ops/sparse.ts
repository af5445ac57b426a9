import cpu from '@opyard/cpu/kernels/sparse/index';
import gpu from '@opyard/gpu/kernels/sparse/index';
import portable from '@opyard/ops/sparse/index';
import { defineFamily } from '../family.js';
import products from './products.js';

export * from '@opyard/ops/sparse/index';

/** Products with sparse matrices. */
export default defineFamily('sparse', { portable, tuned: [cpu, gpu], needs: [products] });
