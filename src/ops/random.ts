import portable from '@opyard/ops/random/index';
import { defineFamily } from '../family.js';

export * from '@opyard/ops/random/index';

/** Random numbers. */
export default defineFamily('random', { portable });
