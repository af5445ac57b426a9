import { kernel, kindOf, type Kernel } from '@opyard/core';
import { ArgSort, Sort, sortsRows } from '@opyard/ops/order/sort';
import type { CpuDevice } from '../../device.js';
import type { FunctionBuilder } from '../../wasm/function-builder.js';
import { addressOf, launch } from '../indexing/launch.js';
import { Keys } from './keys.js';
import { sortLongRows } from './long-rows.js';
import { MAX_RANKED, MAX_SHORT, emitRankSort, emitRowRadixSort } from './short-rows.js';

/** Roughly the simple operations that sorting takes for an element. */
const SORT_WORK = 64;

export default [Sort, ArgSort].map((target) =>
  kernel(target, 'cpu', {
    name: 'radix',
    handles: { wholeOutput: true },
    accepts: ([x], config) => (kindOf(x.dtype) === 'complex' ? 'complex numbers have no key' : sortsRows([x], config)),
    calc(inputs, outputs, context) {
      const [x, y, device] = [inputs.at(0).tensor, outputs.at(0).tensor, context.device as CpuDevice];
      const [length, argSort] = [x.shape.at(-1)!, target === ArgSort];
      if (x.size === 0) return;
      if (length > MAX_SHORT) return sortLongRows(device, x, y, argSort);
      const [method, emit] = length <= MAX_RANKED ? ['rank', emitRankSort] : ['rows', emitRowRadixSort];
      const words = { x: addressOf(x), y: addressOf(y), length };
      const build = (fn: FunctionBuilder) => emit(new Keys(fn, x.dtype), argSort);
      launch(device, `sort ${method} ${x.dtype} ${argSort}`, build, words, x.size / length, x.size * SORT_WORK);
    },
  }),
) satisfies Kernel[];
