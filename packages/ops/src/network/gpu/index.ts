import type { Kernel } from '@opyard/core';
import { poolsInTiles } from '../pool-kernels.js';
import { attentionOnUnits } from './attention.js';
import { poolKernels } from './pools.js';
import { softmaxKernels } from './softmax.js';

export default [...poolsInTiles('gpu'), ...poolKernels, ...softmaxKernels, attentionOnUnits] satisfies Kernel[];
