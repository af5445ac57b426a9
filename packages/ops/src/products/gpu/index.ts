import type { Kernel } from '@opyard/core';
import { complexMatMul } from './complex.js';
import { tiledMatMul } from './matmul.js';

export default [complexMatMul, tiledMatMul] satisfies Kernel[];
