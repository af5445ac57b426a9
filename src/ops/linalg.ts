import cpu from '@opyard/ops/linalg/cpu/index';
import portable from '@opyard/ops/linalg/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/linalg/index';

/** Linear algebra, on the CPU. */
export default defineFamily('linalg', { portable, tuned: [cpu] });
