import { normalizeAxis } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { gradientKernel } from '../gradient-kernel.js';
import { Generate } from '../primitives/functions.js';
import { ArgSort, Sort } from './sort.js';

// Sorting the order gives each element's rank, which is where its gradient lies in dy.
const sort = gradientKernel(Sort, ([dy, x], give, { config, call, calc }) =>
  give(0, (dx) => {
    const [ranks] = call(ArgSort, call(ArgSort, [x!], config), config);
    const code = `(dy, ranks, i) => dy.at(i.with(${normalizeAxis(config.axis, dx.shape.length)}, int32(ranks.at(i))))`;
    calc(Generate, [dy!, ranks], [dx], { shape: dx.shape, code });
  }),
);

export const gradients = { functions: {}, kernels: [sort] } satisfies FunctionGroup;
