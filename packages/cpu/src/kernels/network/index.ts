import type { Kernel } from '@opyard/core';
import { poolKernels } from './pools.js';

export default poolKernels satisfies Kernel[];
