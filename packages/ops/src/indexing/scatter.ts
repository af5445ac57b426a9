import { Layout, broadcast, defineFunction, kernel, z } from '@opyard/core';
import type { BufferArgs, ConfigOutput, KernelContext, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { checkAssignable, copyInto } from '../movement/parts.js';
import { SEARCH } from '../order/search.js';
import { ArgSort } from '../order/sort.js';
import { Generate, Map } from '../primitives/functions.js';
import { around, positionsOf, selectedShape, type PositionsOf } from './indices.js';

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

const COMBINERS = { add: 'a + b', min: 'min(a, b)', max: 'max(a, b)' };
const BLOCK_BITS = 7;
/** So many updates of one position are combined one after another. More are combined in blocks of this size. */
export const BLOCK = 2 ** BLOCK_BITS;

/** Where the updates of each position start, once they are sorted by position. */
const STARTS = `(positions, order, [position]) => {
  ${SEARCH}
  return countWhile(order.shape[0], (k) => positions.at(order.at(k)) < position);
}`;

const ASSIGN = `(x, updates, order, starts, [o, position, i]) => {
  const end = min(starts.at(position + 1), order.size);
  return starts.at(position) < end ? updates.at(o, order.at(end - 1), i) : x.at(o, position, i);
}`;

/** Combines the `BLOCK` items of each block of `span` sorted updates. Only a block of one position is ever read. */
const blocksCode = (combine: string, span: number, item: string) => `(items, positions, order, [o, block, i]) => {
  const combine = ${combine}, item = (k) => ${item};
  const first = block * ${span};
  let total = item(block * ${BLOCK});
  if (positions.at(order.at(first)) === positions.at(order.at(first + ${span - 1}))) {
    for (let k = 1; k < ${BLOCK}; k++) total = combine(total, item(block * ${BLOCK} + k));
  }
  return total;
}`;

/** Walks the updates of a position in order, taking the largest block that starts at each step. */
const combineCode = (combine: string) => `(x, updates, order, starts, small, large, [o, position, i]) => {
  const combine = ${combine};
  const end = min(starts.at(position + 1), order.size);
  let total = x.at(o, position, i), step = 1;
  for (let k = starts.at(position); k < end; k += step) {
    const fits = (span) => (k & (span - 1)) === 0 && end - k >= span;
    step = fits(${BLOCK ** 2}) ? ${BLOCK ** 2} : fits(${BLOCK}) ? ${BLOCK} : 1;
    if (step === 1) total = combine(total, updates.at(o, order.at(k), i));
    else total = combine(total, step === ${BLOCK}
      ? small.at(o, k >> ${BLOCK_BITS}, i) : large.at(o, k >> ${2 * BLOCK_BITS}, i));
  }
  return total;
}`;

/**
 * Scatter on the primitives. The updates are sorted by position, and each output element gathers its own: no atomics,
 * and one order of summation. Two levels of blocks keep that walk short, and a sum accurate, where one position has
 * millions of updates.
 */
export function scatterSorted<Context extends KernelContext<ConfigOutput<typeof Scatter.config>>>(
  inputs: BufferArgs,
  outputs: BufferArgs,
  context: Context,
  locate: PositionsOf<Context>,
): void {
  const { config, call, calc } = context;
  const { dtype } = inputs.at(0);
  const shape = around(inputs.at(0).shape, config.axis);
  const [outer, length, inner] = shape;
  const [x, y] = [inputs.at(0).tensor.reshape(shape), outputs.at(0).tensor.reshape(shape)];
  const count = inputs.at(1).size;
  // A radix sort takes a round for each byte of its keys.
  const narrowest = length <= 2 ** 8 ? 'uint8' : length <= 2 ** 16 ? 'uint16' : 'int32';
  const positions = locate(context, inputs.at(1), length, narrowest).reshape([count]);
  if (count === 0 || y.size === 0) return copyInto(calc, x, y);
  const updates = updatesOf(call, inputs, config.axis);
  // The low word of each int64 holds all of it.
  const order = call(ArgSort, [positions])[0].view({ dtype: 'int32' }).slice([0, null, 2]);
  const [starts] = call(Generate, [positions, order], { shape: [length + 1], code: STARTS });
  if (config.combine === 'assign') return calc(Generate, [x, updates, order, starts], [y], { shape, code: ASSIGN });

  const combine = `(first, b) => { const a = ${workingDType(dtype)}(first); return ${COMBINERS[config.combine]}; }`;
  const blocks = (items: Tensor, span: number, item: string) => {
    // With no whole block nothing reads this level, and any tensor of its rank can stand for it.
    if (count < span) return items;
    const blocked = { shape: [outer, Math.floor(count / span), inner], code: blocksCode(combine, span, item) };
    return call(Generate, [items, positions, order], blocked)[0];
  };
  const small = blocks(updates, BLOCK, 'items.at(o, order.at(k), i)');
  const large = blocks(small, BLOCK ** 2, 'items.at(o, k, i)');
  calc(Generate, [x, updates, order, starts, small, large], [y], { shape, dtype, code: combineCode(combine) });
}

const scatter = kernel(Scatter, 'any', {
  handles: { wholeOutput: true },
  calc: (inputs, outputs, context) => scatterSorted(inputs, outputs, context, positionsOf),
});

export const scattering = { functions: { Scatter }, kernels: [scatter] } satisfies FunctionGroup;
