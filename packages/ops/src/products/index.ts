import { defineFamily } from '../define-family.js';
import cpu from './cpu/index.js';
import { contractions } from './dot.js';
import gpu from './gpu/index.js';
import { matrixProduct } from './matmul.js';

export * from './functions.js';

/** Products of matrices and vectors. */
export default defineFamily('products', { portable: [matrixProduct, contractions], tuned: [cpu, gpu] });
