import type { Kernel } from '@opyard/core';
import { nonZero } from './non-zero.js';
import { scatter } from './scatter.js';
import { take } from './take.js';

export default [take, scatter, nonZero] satisfies Kernel[];
