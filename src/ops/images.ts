import cpu from '@opyard/cpu/kernels/images/index';
import gpu from '@opyard/gpu/kernels/images/index';
import portable from '@opyard/ops/images/index';
import { defineFamily } from '../family.js';
import indexing from './indexing.js';

export * from '@opyard/ops/images/index';

/** Image filters, thresholds and labels. */
export default defineFamily('images', { portable, tuned: [cpu, gpu], needs: [indexing] });
