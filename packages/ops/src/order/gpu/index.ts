import type { Kernel } from '@opyard/core';
import { sorts } from './sort.js';

export default sorts satisfies Kernel[];
