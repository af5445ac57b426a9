// Scatter on the primitives. The updates are sorted by position, and each output element gathers its own: no atomics,
// and one order of summation.
import { BufferArg, kernel } from '@opyard/core';
import type { BufferArgs, ConfigOutput, KernelContext, Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { IN_PLACE, type FunctionGroup } from '../function-group.js';
import { copyInto } from '../movement/parts.js';
import { SEARCH } from '../order/search.js';
import { ArgSort } from '../order/sort.js';
import { Generate } from '../primitives/functions.js';
import { around, positionsOf, type PositionsOf } from './indices.js';
import { Scatter, updatesOf } from './scatter.js';
import { gather } from './take.js';

type Context = KernelContext<ConfigOutput<typeof Scatter.config>>;

/** The updates of a Scatter, as [outer, count, inner]. `order` lists them by position. */
export interface Sorted {
  readonly updates: Tensor;
  readonly positions: Tensor;
  readonly order: Tensor;
}

const COMBINERS = { add: 'a + b', min: 'min(a, b)', max: 'max(a, b)' };
const BLOCK_BITS = 7;
/** So many updates of one position are combined one after another. More are combined in blocks of this size. */
export const BLOCK = 2 ** BLOCK_BITS;

/** Where the updates of each row start, once they are sorted by position. `position` is code for the row's. */
const startsCode = (position: string) => `(positions, order, [row]) => {
  ${SEARCH}
  return countWhile(order.shape[0], (k) => positions.at(order.at(k)) < ${position});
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
 * Gives each row of `y` that of `x` and the updates from its start to the next. Two levels of blocks keep that walk
 * short, and a sum accurate, where one position has millions of updates.
 */
function update(x: Tensor, y: Tensor, { updates, positions, order }: Sorted, position: string, context: Context): void {
  const [{ config, call, calc }, { shape, dtype }] = [context, x];
  const [starts] = call(Generate, [positions, order], { shape: [shape[1]! + 1], code: startsCode(position) });
  if (config.combine === 'assign') return calc(Generate, [x, updates, order, starts], [y], { shape, code: ASSIGN });

  const combine = `(first, b) => { const a = ${workingDType(dtype)}(first); return ${COMBINERS[config.combine]}; }`;
  const blocks = (items: Tensor, span: number, item: string) => {
    // With no whole block nothing reads this level, and any tensor of its rank can stand for it.
    if (order.size < span) return items;
    const blocked = { shape: shape.with(1, Math.floor(order.size / span)), code: blocksCode(combine, span, item) };
    return call(Generate, [items, positions, order], blocked)[0];
  };
  const small = blocks(updates, BLOCK, 'items.at(o, order.at(k), i)');
  const large = blocks(small, BLOCK ** 2, 'items.at(o, k, i)');
  calc(Generate, [x, updates, order, starts, small, large], [y], { shape, dtype, code: combineCode(combine) });
}

/** Combines in a copy of only the rows that change, one for each update. The last of a position gets all its updates. */
function combineInPlace(y: Tensor, sorted: Sorted, context: Context): void {
  const { call, calc, empty } = context;
  const { updates, positions, order } = sorted;
  const code = '(positions, order, [k]) => int32(positions.at(order.at(k)))';
  const [places] = call(Generate, [positions, order], { shape: order.shape, code });
  const [before, after] = [empty(updates.shape, y.dtype), empty(updates.shape, y.dtype)];
  gather(y, places!, new BufferArg(before), 1, calc);
  update(before, after, sorted, '(row < order.size ? int32(positions.at(order.at(row))) : 0x7fffffff)', context);
  calc(Scatter, [y, places, after], [y], { axis: 1 });
}

/** What a device does for {@link scatterSorted}. */
export interface Scatterer<Own> {
  readonly locate: PositionsOf<Own>;
  /** Assigns updates to the rows of `y` and touches no others, which no primitive can. False if it cannot either. */
  readonly put?: (y: Tensor, sorted: Sorted, context: Own) => boolean;
}

/** The `calc` of a kernel that handles {@link IN_PLACE}. */
export function scatterSorted<Own extends Context>(
  inputs: BufferArgs,
  outputs: BufferArgs,
  context: Own,
  { locate, put }: Scatterer<Own>,
): void {
  const { config, call, calc, empty } = context;
  const [source, target] = [inputs.at(0).tensor, outputs.at(0).tensor];
  const shape = around(source.shape, config.axis);
  const [length, count] = [shape[1], inputs.at(1).size];
  // A radix sort takes a round for each byte of its keys.
  const narrowest = length <= 2 ** 8 ? 'uint8' : length <= 2 ** 16 ? 'uint16' : 'int32';
  const positions = locate(context, inputs.at(1), length, narrowest).reshape([count]);
  if (count === 0 || target.size === 0)
    return source.sharesStorage(target) ? undefined : copyInto(calc, source, target);
  // The low word of each int64 holds all of it.
  const order = call(ArgSort, [positions])[0].view({ dtype: 'int32' }).slice([0, null, 2]);
  const sorted = { updates: updatesOf(call, inputs, config.axis), positions, order };

  // A view whose axes do not merge is reshaped by a copy.
  const x = source.reshape(shape);
  if (x.sharesStorage(target) && 2 * count <= length) {
    if (config.combine !== 'assign') return combineInPlace(x, sorted, context);
    if (put?.(x, sorted, context)) return;
  }
  const y = target.layout.contiguous ? target.reshape(shape) : empty(shape, x.dtype);
  update(x, y, sorted, 'row', context);
  if (!target.layout.contiguous) copyInto(calc, y.reshape(target.shape), target);
}

const scatter = kernel(Scatter, 'any', {
  handles: IN_PLACE,
  calc: (inputs, outputs, context) => scatterSorted(inputs, outputs, context, { locate: positionsOf }),
});

export const scattering = { functions: { Scatter }, kernels: [scatter] } satisfies FunctionGroup;
