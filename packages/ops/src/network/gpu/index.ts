import type { Kernel } from '@opyard/core';
import { poolKernels } from './pools.js';
import { softmaxKernels } from './softmax.js';

export default [...poolKernels, ...softmaxKernels] satisfies Kernel[];
