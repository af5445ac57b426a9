import cpu from '@opyard/cpu/kernels/network/index';
import gpu from '@opyard/gpu/kernels/network/index';
import portable from '@opyard/ops/network/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/network/index';

/** The layers of neural networks, and their gradients. */
export default defineFamily('network', { portable, tuned: [cpu, gpu] });
