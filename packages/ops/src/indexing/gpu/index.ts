import type { Kernel } from '@opyard/core';
import { take } from './take.js';

export default [take] satisfies Kernel[];
