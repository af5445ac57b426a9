import type { Kernel } from '@opyard/core';
import { poolKernels } from './pools.js';
import { softmaxKernel } from './softmax.js';

export default [...poolKernels, softmaxKernel] satisfies Kernel[];
