import cpu from '@opyard/ops/images/cpu/index';
import gpu from '@opyard/ops/images/gpu/index';
import portable from '@opyard/ops/images/index';
import { defineFamily } from '../family.js';
import indexing from './indexing.js';

export * from '@opyard/ops/images/index';

/** Image filters, thresholds and labels. */
export default defineFamily('images', { portable, tuned: [cpu, gpu], needs: [indexing] });
