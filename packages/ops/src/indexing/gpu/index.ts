import type { Kernel } from '@opyard/core';
import { paste } from './paste.js';
import { scatter } from './scatter.js';
import { take } from './take.js';

export default [take, scatter, paste] satisfies Kernel[];
