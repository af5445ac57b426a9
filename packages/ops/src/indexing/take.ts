import { BufferArg, defineFunction, kernel, normalizeAxis, z, type KernelContext, type Tensor } from '@opyard/core';
import { HANDLES_ALL, needs, type FunctionGroup } from '../function-group.js';
import { Generate, Tiles } from '../primitives/functions.js';
import { around, positionsOf, selectedShape } from './indices.js';

/** The slices at given indices along an axis. */
export const Take = defineFunction({
  name: 'Take',
  doc: 'The slices of x at the indices along an axis. A negative index counts from the end.',
  inputs: ['x', 'indices'],
  outputs: ['y'],
  config: z.object({ axis: z.int().default(0).describe('The axis that the indices select along.') }),
  infer: ([x, indices], { axis }) => [{ shape: selectedShape(x, indices, axis), dtype: x.dtype }],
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
  const merged = new BufferArg(y.tensor.reshape([outer, positions.size, inner]), y.mode);
  along(x.reshape([outer, length, inner]), positions.reshape([positions.size]), merged, 1);
}

const take = kernel(Take, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, context) {
    const [x, { axis }] = [inputs.at(0).tensor, context.config];
    gather(x, positionsOf(context, inputs.at(1), around(x.shape, axis)[1], 'int32'), outputs.at(0), axis, context.calc);
  },
});

/** The shortest row that is worth moving in blocks, and the longest block. */
const [SHORTEST, LONGEST] = [32, 256];

const takeRows = kernel(Take, 'any', {
  name: 'tiles',
  handles: { wholeOutput: true },
  accepts([{ layout, shape }], { axis }, offer) {
    const isLong = layout.contiguous && around(shape, axis)[2] >= SHORTEST;
    return isLong ? needs(Tiles, offer) : `it needs contiguous rows of ${SHORTEST} elements or more`;
  },
  plan(inputs, _, { config }) {
    const source = around(inputs.at(0).shape, config.axis);
    const B = Math.min(LONGEST, 2 ** Math.ceil(Math.log2(source[2])));
    const code = '(x, positions, [o, k, i]) => x.tile([o, positions.at(k), i], [B])';
    return { source, rows: { code, shape: source.with(1, inputs.at(1).size), tile: [1, 1, B], sizes: { B } } };
  },
  calc(inputs, outputs, context) {
    const { source, rows } = context.plan;
    const positions = positionsOf(context, inputs.at(1), source[1], 'int32').reshape([inputs.at(1).size]);
    const [x, y] = [inputs.at(0).tensor.reshape(source), outputs.at(0).tensor.reshape(rows.shape)];
    context.calc(Tiles, [x, positions], [y], rows);
  },
});

export const taking = { functions: { Take }, kernels: [take, takeRows] } satisfies FunctionGroup;
