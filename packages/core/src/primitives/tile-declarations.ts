// Vectorize, Tiles and Accumulate: the primitives that a team of threads runs.
import { MAX_TILE_RANK, OpyardError, tileCode } from '@opyard/compiler';
import type { InputType, Shape, TensorSpec, TileRequest } from '@opyard/compiler';
import { defineFunction } from '../contract/function.js';
import { z, type ConfigOutput } from '../contract/schema.js';
import { callShapeOf, shapeOf, shared, typeOf } from './declarations.js';
import { matched, signatureOf } from './signature.js';

const sized = z.object({
  ...shared,
  sizes: z
    .record(z.string(), z.int().nonnegative())
    .optional()
    .describe('Named whole numbers that are known when the code compiles. A new value compiles anew.'),
});

const block = () => z.array(z.int().positive()).readonly();

function checked(
  inputs: readonly TensorSpec[],
  config: ConfigOutput<typeof sized>,
  request: Pick<TileRequest, 'inputs' | 'outputs'>,
  lengths: Record<string, number>,
  positions: Shape,
) {
  const { code, constants = {}, dtype, strict, sizes = {} } = config;
  const twice = Object.keys(constants).find((name) => Object.hasOwn(sizes, name) || Object.hasOwn(lengths, name));
  if (twice)
    throw new OpyardError('BAD_CONFIG', `'${twice}' is one of the constants, so it cannot also name a length.`);
  const call = callShapeOf(inputs, config, positions);
  return { call, code: tileCode({ code, constants, dtype, strict, sizes, ...request }, lengths, call) };
}

/** The checked code of a Vectorize, with the shapes of its call. */
export function rowsOf(inputs: readonly TensorSpec[], config: ConfigOutput<typeof Vectorize.config>) {
  const signature = signatureOf(config.signature);
  const { lengths, batch, shapes } = matched(signature, inputs, config.sizes ?? {});
  const types = inputs.map((x, i): InputType =>
    x.isScalar ? typeOf(x, 'element') : { as: 'tile', dtype: x.dtype, axes: signature.inputs[i]! },
  );
  const ranks = [...signature.inputs, ...signature.outputs].map(({ length }) => length);
  return {
    ...checked(inputs, config, { inputs: types, outputs: { of: 'Vectorize', axes: signature.outputs } }, lengths, []),
    batch,
    shapes,
    ranks,
  };
}

/** The checked code of a Tiles, with the shapes of its outputs and of their blocks. */
export function blocksOf(inputs: readonly TensorSpec[], config: ConfigOutput<typeof Tiles.config>) {
  const given = (['shape', 'tile', 'shapes', 'tiles'] as const).filter((key) => config[key]).join();
  const [shapes, tiles] = [config.shapes ?? [config.shape!], config.tiles ?? [config.tile!]];
  if (!['shape,tile', 'shapes,tiles'].includes(given) || shapes.length !== tiles.length || shapes.length === 0)
    throw new OpyardError(
      'BAD_CONFIG',
      "Give 'shape' and 'tile', or for several outputs 'shapes' and 'tiles', with one item for each.",
    );
  const grids = shapes.map((shape, i) => {
    const tile = tiles[i]!;
    if (tile.length !== shape.length || tile.length > MAX_TILE_RANK)
      throw new OpyardError(
        'BAD_CONFIG',
        `A tile has as many axes as its output, and at most ${MAX_TILE_RANK}, but [${tile.join(', ')}] is for [${shape.join(', ')}].`,
      );
    const grid = shape.map((length, axis) => Math.ceil(length / tile[axis]!));
    return `[${grid.slice(0, grid.findLastIndex((count) => count !== 1) + 1).join(', ')}]`;
  });
  if (new Set(grids).size > 1)
    throw new OpyardError(
      'BAD_CONFIG',
      `All outputs must have the same grid of blocks, but theirs are ${grids.join(' and ')}.`,
    );
  if (shapes.flat().some((length) => length > 2 ** 30))
    throw new OpyardError('LIMIT', 'An axis of the output of a Tiles has at most 2^30 elements.');
  const request = { inputs: inputs.map((x) => typeOf(x, 'tensor')), outputs: { of: 'Tiles', tiles } as const };
  return { ...checked(inputs, config, request, {}, shapes[0]!), shapes, tiles };
}

/** The checked code of an Accumulate. */
export function tallyOf(inputs: readonly TensorSpec[], config: ConfigOutput<typeof Accumulate.config>) {
  const elements = inputs.length - (config.tables ?? 0);
  if (elements < 1)
    throw new OpyardError(
      'BAD_CONFIG',
      `With ${config.tables} tables, the call needs more than its ${inputs.length} inputs.`,
    );
  const outputs = { of: 'Accumulate', rank: config.shape.length, combine: config.combine } as const;
  return {
    ...checked(
      inputs,
      config,
      { inputs: inputs.map((x, i) => typeOf(x, i < elements ? 'element' : 'tensor')), outputs },
      {},
      [],
    ),
    points: shapeOf(inputs.slice(0, elements)),
  };
}

const specsOf = ({ code, shapes }: Pick<ReturnType<typeof blocksOf>, 'code' | 'shapes'>): TensorSpec[] =>
  code.tree.dtypes.map((dtype, i) => ({ shape: shapes[i]!, dtype }));

/** Applies kernel code to each row, or each small matrix, of its inputs. */
export const Vectorize = defineFunction({
  name: 'Vectorize',
  doc: 'Applies kernel code to the last axes of the inputs, as tiles, like a generalised ufunc of NumPy. The axes before them broadcast.',
  shadowable: true,
  inputs: ['...xs?'],
  outputs: ['...ys'],
  config: sized.extend({
    signature: z.string().describe("Names the last axes of each input and output, as in '(n),(n)->()'."),
  }),
  infer: (xs, config): TensorSpec[] => specsOf(rowsOf(xs, config)),
  examples: [
    {
      inputs: [
        [
          [1, 3],
          [2, 8],
        ],
      ],
      config: { signature: '(n)->(n)', code: '(x) => x - x.mean()' },
      outputs: [
        [
          [-1, 1],
          [-3, 3],
        ],
      ],
    },
  ],
});

/** Computes each block of its outputs, reading blocks of its inputs anywhere. */
export const Tiles = defineFunction({
  name: 'Tiles',
  doc: "Computes each block of the outputs by kernel code, from the whole inputs and, last, the block's corner.",
  shadowable: true,
  inputs: ['...xs?'],
  outputs: ['...ys'],
  config: sized.extend({
    shape: z.shape().optional().describe("The output's shape."),
    tile: block().optional().describe('The shape of one block.'),
    shapes: z.array(z.shape()).readonly().optional().describe("For several outputs: each one's shape."),
    tiles: z.array(block()).readonly().optional().describe("For several outputs: the shape of each one's block."),
  }),
  infer: (xs, config): TensorSpec[] => specsOf(blocksOf(xs, config)),
  examples: [
    {
      inputs: [[1, 2, 3, 4, 5]],
      config: { shape: [5], tile: [2], code: '(x, [i]) => x.tile([i], [2]).cumSum()' },
      outputs: [[1, 3, 3, 7, 5]],
    },
  ],
});

/** Combines values at the places that kernel code gives them. */
export const Accumulate = defineFunction({
  name: 'Accumulate',
  doc: 'Kernel code gives { at, value } for each element of the inputs, which broadcast. The values are combined at those places.',
  shadowable: true,
  inputs: ['...xs'],
  outputs: ['y'],
  config: sized.extend({
    shape: z.shape().describe("The output's shape. What falls outside of it is dropped."),
    tables: z
      .int()
      .nonnegative()
      .optional()
      .describe('How many of the last inputs the code gets whole, to read with at(...).'),
    combine: z.enum(['add', 'min', 'max']).default('add').describe('How the values at one place are combined.'),
  }),
  infer: (xs, config): [TensorSpec] => [{ shape: config.shape, dtype: tallyOf(xs, config).code.tree.dtypes[0]! }],
  examples: [
    {
      inputs: [[1, 2, 4], { data: [2, 0, 2], dtype: 'int32' }],
      config: { shape: [3], code: '(x, label) => ({ at: label, value: x })' },
      outputs: [[2, 0, 5]],
    },
  ],
});
