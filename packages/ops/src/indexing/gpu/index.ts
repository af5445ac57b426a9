import type { Kernel } from '@opyard/core';
import { scatter } from './scatter.js';
import { take, takeAny } from './take.js';

export default [takeAny, take, scatter] satisfies Kernel[];
