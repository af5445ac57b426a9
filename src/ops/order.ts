import cpu from '@opyard/ops/order/cpu/index';
import gpu from '@opyard/ops/order/gpu/index';
import portable from '@opyard/ops/order/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/order/index';

/** Sorting, and the Functions whose result is counted. */
export default defineFamily('order', { portable, tuned: [cpu, gpu] });
