import cpu from '@opyard/cpu/kernels/convolution/index';
import gpu from '@opyard/gpu/kernels/convolution/index';
import portable from '@opyard/ops/convolution/index';
import { defineFamily } from '../family.js';
import products from './products.js';

export * from '@opyard/ops/convolution/index';

/** Convolution and its gradients. */
export default defineFamily('convolution', { portable, tuned: [cpu, gpu], needs: [products] });
