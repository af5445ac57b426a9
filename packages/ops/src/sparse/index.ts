import { defineFamily } from '../define-family.js';
import products from '../products/index.js';
import cpu from './cpu/index.js';
import gpu from './gpu/index.js';
import { sparseProduct } from './product.js';
import { SampledMatMul, sampledMatMul, sampledMatMulInTiles } from './sampled.js';

export * from './functions.js';

/** Products with sparse matrices. */
export default defineFamily('sparse', {
  portable: [
    {
      functions: { SampledMatMul },
      kernels: [sparseProduct, sampledMatMul, sampledMatMulInTiles],
    },
  ],
  tuned: [cpu, gpu],
  needs: [products],
});
