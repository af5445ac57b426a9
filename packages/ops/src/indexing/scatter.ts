import { Layout, broadcast, defineFunction, z } from '@opyard/core';
import type { BufferArgs, KernelContext, Tensor } from '@opyard/core';
import { checkAssignable } from '../movement/parts.js';
import { Map } from '../primitives/functions.js';
import { around, selectedShape } from './indices.js';

/** A copy with the slices at given indices updated. */
export const Scatter = defineFunction({
  name: 'Scatter',
  doc: 'A copy of x, updated where Take would read. The last duplicate wins an assign, and sums are the same on every run.',
  inputs: ['x', 'indices', 'updates'],
  outputs: ['y'],
  config: z.object({
    axis: z.int().default(0).describe('The axis that the indices select along.'),
    combine: z.enum(['assign', 'add', 'min', 'max']).default('assign').describe('What an update does to an element.'),
  }),
  infer([x, indices, updates], { axis }) {
    broadcast(new Layout(updates.dtype, updates.shape), selectedShape(x, indices, axis));
    checkAssignable('updates', updates, x);
    return [{ shape: x.shape, dtype: x.dtype }];
  },
  gradient: 'auto',
  examples: [
    { inputs: [[1, 2, 3], { data: [2, 0, 2], dtype: 'int32' }, [10, 20, 30]], outputs: [[20, 2, 30]] },
    {
      inputs: [[1, 2, 3], { data: [2, 0, 2], dtype: 'int32' }, [10, 20, 30]],
      config: { combine: 'add' },
      outputs: [[21, 2, 43]],
    },
  ],
});

/** The updates of a Scatter in the dtype of x, with the shape [outer, number of indices, inner]. */
export function updatesOf(call: KernelContext['call'], inputs: BufferArgs, axis: number): Tensor {
  const [x, indices, given] = [inputs.at(0), inputs.at(1), inputs.at(2)];
  const [outer, , inner] = around(x.shape, axis);
  const ready = !given.isScalar && given.dtype === x.dtype;
  const updates = ready ? given.tensor : call(Map, [given], { code: '(x) => x', dtype: x.dtype })[0];
  return updates.broadcastTo(selectedShape(x, indices, axis)).reshape([outer, indices.size, inner]);
}
