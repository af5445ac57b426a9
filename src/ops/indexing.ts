import cpu from '@opyard/cpu/kernels/indexing/index';
import gpu from '@opyard/gpu/kernels/indexing/index';
import portable from '@opyard/ops/indexing/index';
import { defineFamily } from '../family.js';
import order from './order.js';

export * from '@opyard/ops/indexing/index';

/** Gathering and scattering by index. */
export default defineFamily('indexing', { portable, tuned: [cpu, gpu], needs: [order] });
