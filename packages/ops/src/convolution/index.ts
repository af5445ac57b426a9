import { defineFamily } from '../define-family.js';
import products from '../products/index.js';
import cpu from './cpu/index.js';
import { Conv, ConvGradFilter, ConvGradInput } from './declarations.js';
import gpu from './gpu/index.js';
import { kernels } from './portable.js';

export * from './functions.js';

/** Convolution and its gradients. */
export default defineFamily('convolution', {
  portable: [{ functions: { Conv, ConvGradInput, ConvGradFilter }, kernels }],
  tuned: [cpu, gpu],
  needs: [products],
});
