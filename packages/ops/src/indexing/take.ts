import {
  BufferArg,
  bytesOf,
  defineFunction,
  kernel,
  normalizeAxis,
  z,
  type BufferArgs,
  type KernelContext,
  type Tensor,
} from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';
import { around, positionsOf, selectedShape, type PositionsOf } from './indices.js';

/** The slices at given indices along an axis. */
export const Take = defineFunction({
  name: 'Take',
  doc: 'The slices of x at the indices along an axis. A negative index counts from the end.',
  inputs: ['x', 'indices'],
  outputs: ['y'],
  config: z.object({ axis: z.int().default(0).describe('The axis that the indices select along.') }),
  infer: ([x, indices], { axis }) => [{ shape: selectedShape(x, indices, axis), dtype: x.dtype }],
  gradient: 'auto',
  examples: [
    { inputs: [[10, 20, 30], { data: [2, 0, -1], dtype: 'int32' }], outputs: [[30, 10, 30]] },
    {
      inputs: [
        { data: [1, 2, 3, 4, 5, 6, 7, 8], shape: [2, 4] },
        { data: [1], dtype: 'int64' },
      ],
      outputs: [[[5, 6, 7, 8]]],
    },
  ],
});

/** Take on the primitives, from positions that are inside the axis. */
export function gather(x: Tensor, positions: Tensor, y: BufferArg, given: number, calc: KernelContext['calc']): void {
  const along = (source: Tensor, places: Tensor, target: BufferArg, axis: number) => {
    const end = axis + places.shape.length;
    const code = `(x, positions, i) => x.at(i.slice(0, ${axis}), positions.at(i.slice(${axis}, ${end})), i.slice(${end}))`;
    calc(Generate, [source, places], [target], { shape: target.shape, code });
  };
  if (!x.layout.contiguous || !y.layout.contiguous) return along(x, positions, y, normalizeAxis(given, x.shape.length));
  // With the axes merged, one program serves every rank and has the least index arithmetic.
  const [outer, length, inner] = around(x.shape, given);
  // Rows of narrow elements move as whole words where they can.
  const perWord = 4 / bytesOf(x.dtype);
  const inWords =
    perWord > 1 && y.mode === 'assign' && [inner, x.offset, y.tensor.offset].every((n) => n % perWord === 0);
  const rowsOf = (tensor: Tensor, count: number) =>
    inWords
      ? tensor.view({ dtype: 'uint32', shape: [outer, count, inner / perWord] })
      : tensor.reshape([outer, count, inner]);
  const merged = new BufferArg(rowsOf(y.tensor, positions.size), y.mode);
  along(rowsOf(x, length), positions.reshape([positions.size]), merged, 1);
}

/** The `calc` of a kernel of Take that finds its positions by `locate`. */
export function takeAt<Context extends KernelContext<{ axis: number }>>(
  inputs: BufferArgs,
  outputs: BufferArgs,
  context: Context,
  locate: PositionsOf<Context>,
): void {
  const [x, { axis }] = [inputs.at(0).tensor, context.config];
  gather(x, locate(context, inputs.at(1), around(x.shape, axis)[1], 'int32'), outputs.at(0), axis, context.calc);
}

const take = kernel(Take, 'any', {
  handles: HANDLES_ALL,
  calc: (inputs, outputs, context) => takeAt(inputs, outputs, context, positionsOf),
});

export const taking = { functions: { Take }, kernels: [take] } satisfies FunctionGroup;
