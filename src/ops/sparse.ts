import cpu from '@opyard/ops/sparse/cpu/index';
import gpu from '@opyard/ops/sparse/gpu/index';
import portable from '@opyard/ops/sparse/index';
import { defineFamily } from '../family.js';
import products from './products.js';

export * from '@opyard/ops/sparse/index';

/** Products with sparse matrices. */
export default defineFamily('sparse', { portable, tuned: [cpu, gpu], needs: [products] });
