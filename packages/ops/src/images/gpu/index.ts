import type { Kernel } from '@opyard/core';
import { histogramKernels } from './counting.js';
import { labelKernel } from './label.js';
import { passKernels } from './separable.js';
import { statisticsKernel } from './statistics.js';

export default [...passKernels, ...histogramKernels, labelKernel, statisticsKernel] satisfies Kernel[];
