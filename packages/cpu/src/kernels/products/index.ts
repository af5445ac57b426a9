import type { Kernel } from '@opyard/core';
import { matMulKernels } from './matmul.js';

export default matMulKernels satisfies Kernel[];
