import cpu from '@opyard/ops/indexing/cpu/index';
import gpu from '@opyard/ops/indexing/gpu/index';
import portable from '@opyard/ops/indexing/index';
import { defineFamily } from '../family.js';
import order from './order.js';

export * from '@opyard/ops/indexing/index';

/** Gathering and scattering by index. */
export default defineFamily('indexing', { portable, tuned: [cpu, gpu], needs: [order] });
