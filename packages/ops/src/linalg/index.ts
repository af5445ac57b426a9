import { defineFamily } from '../define-family.js';
import products from '../products/index.js';
import cpu from './cpu/index.js';
import { decompositions } from './decompositions.js';
import { elimination } from './elimination/kernels.js';
import gpu from './gpu/index.js';
import { systems } from './systems.js';

export * from './functions.js';

/** Linear algebra. */
export default defineFamily('linalg', {
  portable: [systems, decompositions, elimination],
  tuned: [cpu, gpu],
  needs: [products],
});
