// A sort that is past one binding, as sorts that fit: of some rows at a time, or of runs that are then merged.
import { kernel, type KernelContext, type Tensor } from '@opyard/core';
import { fitsBindings } from '@opyard/gpu';
import { copyInto } from '../../movement/parts.js';
import { mergeRuns } from '../merge-sort.js';
import { ArgSort, Sort, sortsRowsByKey } from '../sort.js';
import { boundBytes } from './keys.js';

/** Sorts the last axis of `x` into `y`, by calls of at most `most` elements, a power of two. Both are contiguous. */
function sortInBlocks(
  { call, calc, empty }: Pick<KernelContext, 'call' | 'calc' | 'empty'>,
  [x, y]: readonly [Tensor, Tensor],
  argSort: boolean,
  most: number,
): void {
  const length = x.shape.at(-1)!;
  const [rows, results] = [x.reshape([-1, length]), y.reshape([-1, length])];
  if (length <= most) {
    const count = Math.floor(most / length);
    for (let first = 0; first < rows.shape[0]!; first += count) {
      const block = [first, first + count] as const;
      calc(argSort ? ArgSort : Sort, [rows.slice(block)], [results.slice(block)]);
    }
    return;
  }
  const [values, order] = [empty(rows.shape, x.dtype), argSort ? empty(rows.shape, 'int32') : undefined];
  for (let start = 0; start < length; start += most) {
    const runOf = (whole: Tensor) => whole.slice(null, [start, start + most]);
    calc(Sort, [runOf(rows)], [runOf(values)]);
    if (!order) continue;
    using places = call(ArgSort, [runOf(rows)])[0];
    calc('Map', [places], [runOf(order)], { code: '(place) => int32(place + start)', constants: { start } });
  }
  copyInto(calc, mergeRuns(call, order ? [values, order] : [values], most), results);
}

/** Sort and ArgSort of tensors that are past one binding. */
export const sortsInBlocks = [Sort, ArgSort].map((target) =>
  kernel(target, 'gpu', {
    name: 'wgsl-blocks',
    handles: { wholeOutput: true },
    accepts([x], config, { gpu }) {
      const sorts = sortsRowsByKey([x], config);
      if (sorts !== true) return sorts;
      return (
        fitsBindings(gpu, x.size * boundBytes(x.dtype, target === ArgSort)) !== true ||
        'it is for what is past one binding'
      );
    },
    calc(inputs, outputs, context) {
      const [x, y, argSort] = [inputs.at(0).tensor, outputs.at(0).tensor, target === ArgSort];
      const most = context.gpu.limits.maxStorageBufferBindingSize / boundBytes(x.dtype, argSort);
      sortInBlocks(context, [x, y], argSort, 2 ** Math.floor(Math.log2(most)));
    },
  }),
);
