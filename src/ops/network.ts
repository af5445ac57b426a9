import cpu from '@opyard/ops/network/cpu/index';
import gpu from '@opyard/ops/network/gpu/index';
import portable from '@opyard/ops/network/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/network/index';

/** The layers of neural networks, and their gradients. */
export default defineFamily('network', { portable, tuned: [cpu, gpu] });
