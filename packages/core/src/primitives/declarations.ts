import {
  Layout,
  OpyardError,
  broadcast,
  broadcastShapes,
  elementwiseCode,
  foldCode,
  normalizeAxes,
} from '@opyard/compiler';
import { normalizeAxis, reducedShape, sizeOf } from '@opyard/compiler';
import type { CallShape, DType, InputType, Shape, TensorSpec } from '@opyard/compiler';
import { ELEMENTWISE } from '../contract/chunking.js';
import { defineFunction } from '../contract/function.js';
import { z, type ConfigOutput } from '../contract/schema.js';

/** The config that all primitives have. */
export const shared = {
  code: z.code().describe('The kernel source.'),
  constants: z.record(z.string(), z.scalar()).optional().describe('Named scalars. A new value never recompiles.'),
  dtype: z.dtype().optional().describe("Overrides the result's dtype."),
  strict: z.boolean().optional().describe('Makes a read out of range an error at its line, where it would give zero.'),
  math: z
    .enum(['exact', 'fast'])
    .optional()
    .describe("With 'fast', float32 code may use the hardware's functions, and lose special values."),
};

const fold = z.object({
  ...shared,
  load: z.code().optional().describe('From an element of each input and its position to what is combined.'),
  store: z.code().optional().describe('From what was combined to the outputs.'),
  identity: z
    .union([z.scalar(), z.record(z.string(), z.scalar())])
    .optional()
    .describe('What no elements combine to.'),
  commutative: z.boolean().default(false).describe('Allows the operands to be combined in any order.'),
});

/** How code sees an input. */
export function typeOf({ dtype, shape, weak, isScalar }: TensorSpec, as: 'element' | 'tensor'): InputType {
  if (isScalar) return { as: 'scalar', type: weak ?? 'bool', big: dtype === 'int64' };
  return as === 'element' ? { as, dtype } : { as, dtype, rank: shape.length };
}

const specsOf = ({ tree }: { tree: { dtypes: readonly DType[] } }, shape: Shape) =>
  tree.dtypes.map((dtype) => ({ shape, dtype }));

/** The shape that a primitive's inputs broadcast to. */
export const shapeOf = (inputs: readonly TensorSpec[]): Shape => broadcastShapes(...inputs.map(({ shape }) => shape));

type MapConfig = ConfigOutput<typeof Map.config>;
type GenerateConfig = ConfigOutput<typeof Generate.config>;

/** What the ranges of a call's values follow from. */
export function callShapeOf(
  inputs: readonly TensorSpec[],
  config: Partial<Pick<CallShape, 'constants' | 'identity'>>,
  positions: Shape,
): CallShape {
  const layouts = inputs.map((input) => (input as { layout?: Layout }).layout ?? new Layout(input.dtype, input.shape));
  const { constants = {}, identity } = config;
  return { inputs: layouts.map((layout) => ({ layout, scalar: undefined })), constants, identity, positions };
}

/** The checked code of a Map, or of a Generate if the config has a shape. */
export function elementwiseOf(
  inputs: readonly TensorSpec[],
  config: MapConfig | GenerateConfig,
  accumulate: readonly boolean[] = [],
) {
  const shape = 'shape' in config ? config.shape : undefined;
  const call = () => callShapeOf(inputs, config, shape ?? []);
  const types = inputs.map((x) => typeOf(x, shape ? 'tensor' : 'element'));
  const code = elementwiseCode({ ...config, accumulate, indexRank: shape?.length, inputs: types }, call);
  return { code, tree: code.tree, call };
}

type Stored = { readonly stored?: number | undefined };

/** The inputs of a Reduce whose elements are combined. */
export const loadedOf = <Input>(inputs: readonly Input[], { stored = 0 }: Stored): readonly Input[] =>
  inputs.slice(0, inputs.length - stored);

/** The checked code of a Reduce or a Scan that combines `count` elements. */
export function foldOf(inputs: readonly TensorSpec[], config: ConfigOutput<typeof fold> & Stored, count: number) {
  const { length } = loadedOf(inputs, config);
  if (!config.load && length > 1) {
    throw new OpyardError('BAD_CONFIG', `With ${length} inputs, 'load' must say how they make one value.`);
  }
  const call = () => callShapeOf(inputs, config, [count]);
  const code = foldCode({ ...config, inputs: inputs.map((x) => typeOf(x, 'element')) }, call);
  return { code, tree: code.tree, call };
}

/** Applies kernel code to each element of its broadcast inputs. */
export const Map = defineFunction({
  name: 'Map',
  doc: 'Applies kernel code to each element of the inputs, which broadcast. An array result gives several outputs.',
  inputs: ['...xs'],
  outputs: ['...ys'],
  config: z.object(shared),
  infer: (xs, config): TensorSpec[] => specsOf(elementwiseOf(xs, config), shapeOf(xs)),
  chunking: ELEMENTWISE,
  examples: [{ inputs: [[1, 2], [5, 10], 0.5], config: { code: '(x, y, t) => x + (y - x) * t' }, outputs: [[3, 6]] }],
});

/** Computes each element of its outputs from the index, reading its inputs anywhere. */
export const Generate = defineFunction({
  name: 'Generate',
  doc: "Computes each output element by kernel code, from the whole inputs and, last, the element's index.",
  inputs: ['...xs?'],
  outputs: ['...ys'],
  config: z.object({ ...shared, shape: z.shape().describe("The outputs' shape.") }),
  infer: (xs, config): TensorSpec[] => specsOf(elementwiseOf(xs, config), config.shape),
  examples: [
    { inputs: [[1, 4, 9]], config: { shape: [3], code: '(x, [i]) => x.at(i) - x.at(i - 1)' }, outputs: [[1, 3, 5]] },
  ],
});

/** Combines the elements along axes with an associative combiner. */
export const Reduce = defineFunction({
  name: 'Reduce',
  doc: 'Combines the elements along axes with an associative combiner, keeping their order unless it is commutative.',
  inputs: ['...xs'],
  outputs: ['...ys'],
  config: fold.extend({
    axis: z.axes().optional().describe('The axes to reduce; all if left out.'),
    keepDims: z.boolean().default(false).describe('Keeps the reduced axes, with length 1.'),
    stored: z
      .int()
      .nonnegative()
      .optional()
      .describe("How many of the last inputs go to 'store', after what was combined. They broadcast to the result."),
  }),
  infer(xs, config) {
    const { stored = 0 } = config;
    if (stored > 0 && (stored >= xs.length || !config.store))
      throw new OpyardError(
        'BAD_CONFIG',
        `With 'stored: ${stored}', the call needs a 'store' and over ${stored} inputs.`,
      );
    const shape = shapeOf(loadedOf(xs, config));
    const axes = normalizeAxes(config.axis, shape.length);
    if (config.identity === undefined && axes.some((axis) => shape[axis] === 0)) {
      throw new OpyardError('BAD_ARGUMENT', "Reducing an empty axis needs an 'identity'.");
    }
    const result = reducedShape(shape, axes, config.keepDims);
    for (const x of xs.slice(xs.length - stored)) broadcast(new Layout(x.dtype, x.shape), result);
    return specsOf(foldOf(xs, config, sizeOf(axes.map((axis) => shape[axis]!))), result);
  },
  examples: [
    {
      inputs: [
        [
          [1, 2],
          [3, 4],
        ],
      ],
      config: { axis: 0, code: '(a, b) => a * b' },
      outputs: [[3, 8]],
    },
  ],
});

/** Gives every prefix along an axis, combined with an associative combiner. */
export const Scan = defineFunction({
  name: 'Scan',
  doc: 'Gives the combination of every prefix along an axis, with an associative combiner.',
  inputs: ['...xs'],
  outputs: ['...ys'],
  config: fold.extend({
    axis: z.int().optional().describe('The axis to scan; if left out, the flattened inputs are scanned.'),
    exclusive: z.boolean().default(false).describe("Leaves each element out of its own prefix. Needs an 'identity'."),
    reverse: z.boolean().default(false).describe('Scans from the end.'),
  }),
  infer(xs, config) {
    const shape = shapeOf(xs);
    const count = config.axis === undefined ? sizeOf(shape) : shape[normalizeAxis(config.axis, shape.length)]!;
    if (config.exclusive && config.identity === undefined)
      throw new OpyardError('BAD_CONFIG', "An exclusive scan needs an 'identity'.");
    return specsOf(foldOf(xs, config, count), config.axis === undefined ? [sizeOf(shape)] : shape);
  },
  examples: [{ inputs: [[3, 0, 5, 0]], config: { code: '(a, b) => b === 0 ? a : b' }, outputs: [[3, 3, 5, 5]] }],
});
