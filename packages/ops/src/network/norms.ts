import { BufferArg, OpyardError, defineFunction, formatSpec, kernel, sizeOf, z } from '@opyard/core';
import type { BufferArgs, TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Map, Vectorize } from '../primitives/functions.js';
import { FLOATS, expectShape, promoted } from './arguments.js';

const config = z.object({ eps: z.number().nonnegative().default(1e-5).describe('Is added to the variance.') });
const shared = { shadowable: true, outputs: ['y'], dtypes: FLOATS, config, gradient: 'auto' } as const;

/** The result of a norm, each of whose parameters has an element for each position along one axis of x. */
function normalised(x: TensorSpec, axis: -1 | 1, parameters: Record<string, TensorSpec | undefined>): TensorSpec[] {
  const length = x.shape.at(axis);
  if (length === undefined) {
    const needed = axis < 0 ? 'have an axis' : 'be [batch, channels, ...]';
    throw new OpyardError('SHAPE_MISMATCH', `'x' must ${needed}, but is ${formatSpec(x)}.`);
  }
  for (const [name, each] of Object.entries(parameters)) if (each) expectShape(name, each, [length]);
  return [{ shape: x.shape, dtype: promoted(x, ...Object.values(parameters).filter((each) => each !== undefined)) }];
}

/** Layer normalisation. */
export const LayerNorm = defineFunction({
  ...shared,
  name: 'LayerNorm',
  doc: 'Gives x mean 0 and variance 1 along its last axis, then multiplies by weight and adds bias.',
  inputs: ['x', 'weight?', 'bias?'],
  infer: ([x, weight, bias]) => normalised(x, -1, { weight, bias }),
  examples: [
    {
      inputs: [
        [1, 2, 6],
        [1, 2, 1],
        [0, 0, 5],
      ],
      outputs: [[-0.92581911, -0.92581911, 6.38872866]],
    },
  ],
});

/** Normalisation by the root mean square. */
export const RmsNorm = defineFunction({
  ...shared,
  name: 'RmsNorm',
  doc: 'x over its root mean square along the last axis, times weight.',
  inputs: ['x', 'weight?'],
  infer: ([x, weight]) => normalised(x, -1, { weight }),
  examples: [
    {
      inputs: [
        [1, 7],
        [1, 2],
      ],
      config: { eps: 0 },
      outputs: [[0.2, 2.8]],
    },
  ],
});

/** Group normalisation. */
export const GroupNorm = defineFunction({
  ...shared,
  name: 'GroupNorm',
  doc: 'Gives each group of channels of each x [N, C, ...] mean 0 and variance 1. weight and bias are [C].',
  inputs: ['x', 'weight?', 'bias?'],
  config: config.extend({ groups: z.int().min(1).describe('How many groups the channels divide into.') }),
  infer([x, weight, bias], { groups }) {
    const result = normalised(x, 1, { weight, bias });
    if (x.shape[1]! % groups === 0) return result;
    throw new OpyardError('SHAPE_MISMATCH', `The channels of ${formatSpec(x)} do not divide into ${groups} groups.`);
  },
  examples: [
    {
      inputs: [[[1, 3, 9, 5]], [1, 2, 3, 4]],
      config: { groups: 2 },
      outputs: [[[-0.999995, 1.99999, 2.99999625, -3.999995]]],
    },
  ],
});

/** Batch normalisation, for inference. */
export const BatchNorm = defineFunction({
  ...shared,
  name: 'BatchNorm',
  doc: '(x - mean) / sqrt(variance + eps) * weight + bias, for x [N, C, ...]. The other inputs are [C].',
  inputs: ['x', 'mean', 'variance', 'weight?', 'bias?'],
  infer: ([x, mean, variance, weight, bias]) => normalised(x, 1, { mean, variance, weight, bias }),
  examples: [{ inputs: [[[5, 8]], [1, 2], [4, 9], [1, 10]], config: { eps: 0 }, outputs: [[[2, 20]]] }],
});

/** Kernel source for the weight at `first` and the bias after it, where a call has them: their names, and their use. */
function affineOf(inputs: BufferArgs, first: number) {
  const [weight, bias] = [inputs.has(first), inputs.has(first + 1)];
  return {
    names: `${weight ? ', weight' : ''}${bias ? ', bias' : ''}`,
    scaled: weight ? ' * weight' : '',
    shifted: bias ? ' + bias' : '',
  };
}

// A large mean is rounded coarsely. Taking away the mean of what is left makes up for that.
const CENTRED = 'rough = x - x.mean(), centred = rough - rough.mean()';

/** The config of the Vectorize that normalises tiles of the axes `own`, with parameters of the axes `others`. */
function vectorized(inputs: BufferArgs, outputs: BufferArgs, eps: number, centring: string, own = 'n', others = own) {
  const [{ dtype }, { names, scaled, shifted }] = [outputs.at(0), affineOf(inputs, 1)];
  return {
    signature: `(${own})${`,(${others})`.repeat(inputs.all.length - 1)}->(${own})`,
    constants: { eps },
    dtype,
    code: `(given${names}) => {
      const x = ${workingDType(dtype)}(given), ${centring};
      return centred * rsqrt(square(centred).mean() + eps)${scaled}${shifted};
    }`,
  };
}

const alongRows = (fn: typeof LayerNorm | typeof RmsNorm, centring: string) =>
  kernel(fn, 'any', {
    handles: HANDLES_ALL,
    plan: (inputs, outputs, { config: { eps } }) => vectorized(inputs, outputs, eps, centring),
    calc: (inputs, outputs, { plan, calc }) => calc(Vectorize, inputs.all, outputs, plan),
  });

const groupNorm = kernel(GroupNorm, 'any', {
  handles: { wholeOutput: true },
  plan: (inputs, outputs, { config: { eps } }) => vectorized(inputs, outputs, eps, CENTRED, 'c,n', 'c,1'),
  calc(inputs, outputs, { config: { groups }, plan, calc }) {
    const [x, ...parameters] = inputs.all.map(({ tensor }) => tensor);
    const [batch, channels, ...plane] = x!.shape;
    const shape = [batch!, groups, channels! / groups, sizeOf(plane)];
    const grouped = [x!.reshape(shape), ...parameters.map((each) => each.reshape([groups, shape[2]!, 1]))];
    calc(Vectorize, grouped, [new BufferArg(outputs.at(0).tensor.reshape(shape))], plan);
  },
});

const batchNorm = kernel(BatchNorm, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, outputs, { config: { eps } }) {
    const [{ dtype, shape }, { names, scaled, shifted }] = [outputs.at(0), affineOf(inputs, 3)];
    const T = workingDType(dtype);
    const code = `(x, mean, variance${names}) => (${T}(x) - mean) * (rsqrt(${T}(variance) + eps)${scaled})${shifted}`;
    return { perChannel: shape.slice(1).fill(1, 1), map: { code, constants: { eps }, dtype } };
  },
  calc(inputs, outputs, { plan, calc }) {
    const args = inputs.all.map((arg, i) => (i === 0 ? arg : arg.tensor.reshape(plan.perChannel)));
    calc(Map, args, outputs, plan.map);
  },
});

/** The norms, with their portable kernels. */
export const norms = {
  functions: { LayerNorm, RmsNorm, GroupNorm, BatchNorm },
  kernels: [alongRows(LayerNorm, CENTRED), alongRows(RmsNorm, 'centred = x'), groupNorm, batchNorm],
} satisfies FunctionGroup;
