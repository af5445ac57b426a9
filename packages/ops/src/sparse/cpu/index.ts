import type { Kernel } from '@opyard/core';
import { sparseProduct } from './product.js';
import { sampledMatMul } from './sampled.js';

export default [sparseProduct, sampledMatMul] satisfies Kernel[];
