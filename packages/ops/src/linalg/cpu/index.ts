import type { Kernel } from '@opyard/core';
import { decompositionKernels } from './decompositions.js';
import { systemKernels } from './systems.js';

export default [...systemKernels, ...decompositionKernels] satisfies Kernel[];
