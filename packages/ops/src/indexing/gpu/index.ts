import type { Kernel } from '@opyard/core';
import { scatter } from './scatter.js';
import { take } from './take.js';

export default [take, scatter] satisfies Kernel[];
