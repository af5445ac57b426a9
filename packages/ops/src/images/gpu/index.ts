import type { Kernel } from '@opyard/core';
import { histogramKernels } from './counting.js';
import { labelKernel } from './label.js';
import { separableFilters } from './separable.js';
import { statisticsKernel } from './statistics.js';

export default [...separableFilters, ...histogramKernels, labelKernel, statisticsKernel] satisfies Kernel[];
