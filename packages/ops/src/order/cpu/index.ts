import { kernel, type Kernel } from '@opyard/core';
import { addressOf, type CpuDevice } from '@opyard/cpu';
import { ArgSort, Sort, sortsRowsByKey } from '../sort.js';
import { planLongRows } from './long-rows.js';
import { MAX_SHORT, planShortRows } from './short-rows.js';

export default [Sort, ArgSort].map((target) =>
  kernel(target, 'cpu', {
    name: 'radix',
    handles: { wholeOutput: true },
    accepts: sortsRowsByKey,
    plan(inputs, _, { device }) {
      const { dtype, shape, size } = inputs.at(0);
      const length = shape.at(-1)!;
      const sorting = { dtype, length, rows: size / length, argSort: target === ArgSort };
      return size === 0 ? undefined : (length > MAX_SHORT ? planLongRows : planShortRows)(device as CpuDevice, sorting);
    },
    calc: (inputs, outputs, { plan }) => plan?.(addressOf(inputs.at(0).tensor), addressOf(outputs.at(0).tensor)),
  }),
) satisfies Kernel[];
