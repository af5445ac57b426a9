import type { Kernel } from '@opyard/core';
import { sortsInBlocks } from './in-blocks.js';
import { sorts } from './sort.js';

export default [...sortsInBlocks, ...sorts] satisfies Kernel[];
