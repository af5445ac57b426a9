import type { Kernel } from '@opyard/core';
import { cosSimKernel } from './cos-sim.js';
import { poolKernels } from './pools.js';
import { softmaxKernel } from './softmax.js';

export default [...poolKernels, softmaxKernel, cosSimKernel] satisfies Kernel[];
