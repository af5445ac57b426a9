import type { Kernel } from '@opyard/core';
import { convolveKernels } from './convolve.js';
import { histogramKernels } from './counting.js';
import { labelKernel } from './label.js';
import { medianKernel } from './median.js';
import { separableFilters } from './separable.js';
import { statisticsKernel } from './statistics.js';

export default [
  ...separableFilters,
  ...convolveKernels,
  medianKernel,
  ...histogramKernels,
  labelKernel,
  statisticsKernel,
] satisfies Kernel[];
