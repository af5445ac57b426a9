import { OpyardError, defineFunction, kernel, normalizeAxes, reducedShape, sizeOf, z } from '@opyard/core';
import type {
  ConfigInput,
  ConfigOutput,
  ConfigSchema,
  DType,
  Example,
  FunctionDefinition,
  TensorSpec,
} from '@opyard/core';
import { HANDLES_ALL } from '../function-group.js';
import { Reduce } from '../primitives/functions.js';

/** The config that every reduction has. */
export const overAxes = z.object({
  axis: z.axes().optional().describe('The axes to reduce; all if left out.'),
  keepDims: z.boolean().default(false).describe('Keeps the reduced axes, with length 1.'),
});

/** A reduction, as the Reduce that computes it. */
export interface Reduction<Schema extends ConfigSchema> {
  readonly name: string;
  readonly doc: string;
  readonly config: Schema;
  /** The dtypes that it takes; all, if left out. */
  readonly dtypes?: readonly DType[];
  readonly gradient?: 'auto';
  /** The result's dtype. */
  readonly dtype: (x: TensorSpec, config: ConfigOutput<Schema>) => DType;
  /** The code of the Reduce, which is commutative. `count` is how many elements each result combines. */
  readonly reduce: (
    x: TensorSpec,
    config: ConfigOutput<Schema>,
    result: { dtype: DType; count: number },
  ) => ConfigInput<typeof Reduce.config>;
  readonly examples: readonly Example<ConfigInput<Schema>>[];
}

/** Declares a reduction and its portable kernel. One with no identity refuses an empty axis. */
export function defineReduction<Schema extends ConfigSchema>({
  dtype: dtypeOf,
  reduce,
  ...declaration
}: Reduction<Schema>) {
  function lower(x: TensorSpec, config: ConfigOutput<Schema>) {
    const { axis, keepDims } = config as ConfigOutput<typeof overAxes>;
    const axes = normalizeAxes(axis, x.shape.length);
    const count = sizeOf(axes.map((each) => x.shape[each]!));
    const dtype = dtypeOf(x, config);
    const lowered = { commutative: true, ...reduce(x, config, { dtype, count }), axis: axes, keepDims, dtype };
    if (count === 0 && lowered.identity === undefined)
      throw new OpyardError('BAD_ARGUMENT', 'It has no value over an empty axis.');
    return { config: lowered, output: { shape: reducedShape(x.shape, axes, keepDims), dtype } };
  }
  const fn = defineFunction({
    ...declaration,
    inputs: ['x'],
    outputs: ['y'],
    infer: ([x], config) => [lower(x, config).output],
    chunking: { calls: ([x], config, call) => call(Reduce, [x], lower(x, config).config) },
  });
  const portable = kernel(fn as FunctionDefinition, 'any', {
    handles: HANDLES_ALL,
    plan: (inputs, _, { config }) => lower(inputs.at(0), config as ConfigOutput<Schema>).config,
    calc: (inputs, outputs, { plan, calc }) => calc(Reduce, [inputs.at(0).tensor], outputs, plan),
  });
  return [fn, portable] as const;
}
