import type { Kernel } from '@opyard/core';
import { labelKernel } from './label.js';
import { separableFilters } from './separable.js';
import { statisticsKernel } from './statistics.js';

export default [...separableFilters, labelKernel, statisticsKernel] satisfies Kernel[];
