import cpu from '@opyard/ops/convolution/cpu/index';
import gpu from '@opyard/ops/convolution/gpu/index';
import portable from '@opyard/ops/convolution/index';
import { defineFamily } from '../family.js';
import products from './products.js';

export * from '@opyard/ops/convolution/index';

/** Convolution and its gradients. */
export default defineFamily('convolution', { portable, tuned: [cpu, gpu], needs: [products] });
