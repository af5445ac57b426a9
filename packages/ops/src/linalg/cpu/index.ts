import type { Kernel } from '@opyard/core';
import { decompositionKernels } from './decompositions.js';
import { eliminationKernels } from './elimination.js';
import { leastSquaresKernel } from './least-squares.js';
import { systemKernels } from './systems.js';

export default [
  ...systemKernels,
  ...decompositionKernels,
  leastSquaresKernel,
  ...eliminationKernels,
] satisfies Kernel[];
