import {
  BufferArg,
  OpyardError,
  bytesOf,
  defineFunction,
  formatSpec,
  isInteger,
  kernel,
  kindOf,
  partsOf,
  realOf,
  z,
} from '@opyard/core';
import type { ConfigOutput, Shape, Tensor, TensorSpec } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { copyInto } from '../movement/parts.js';
import { Generate, Map } from '../primitives/functions.js';
import { DISTRIBUTIONS } from './distributions.js';
import { countedFrom, streamOf, wordsOf } from './philox.js';

const unsigned = (bits: number) =>
  z
    .union([z.int(), z.bigint()], 'expected a whole number or a bigint')
    .refine((value) => value >= 0 && value < 2n ** BigInt(bits), `expected a value from 0 to 2^${bits} - 1`);
const bound = z.union([z.number(), z.bigint()], 'expected a finite number or a bigint').optional();

const options = z.object({
  shape: z.shape().describe("The result's shape."),
  seed: unsigned(64).describe("Selects the stream: it is Philox's key."),
  counter: unsigned(128)
    .default(0)
    .describe(
      "Philox's first counter. A call uses at most one for each element, so adding the size gives fresh values.",
    ),
  distribution: z
    .enum(['uniform', 'normal', 'integers', 'gamma', 'vonMises'])
    .default('uniform')
    .describe('What to draw from.'),
  dtype: z.dtype().optional().describe("The result's dtype: float32 if left out, or int32 for integers."),
  low: bound.describe('uniform, integers: the least value; 0 if left out.'),
  high: bound.describe(
    "uniform, integers: the end, which never occurs; if left out 1, or for integers past the dtype's last.",
  ),
  mean: z.number().optional().describe('normal: the mean; 0 if left out.'),
  std: z.number().nonnegative().optional().describe('normal: the standard deviation; 1 if left out.'),
  alpha: z.number().positive().optional().describe('gamma: the shape parameter; 1 if left out.'),
  scale: z.number().nonnegative().optional().describe('gamma: the scale; 1 if left out.'),
  mu: z.number().optional().describe('vonMises: the mode, in radians; 0 if left out. Values are from -pi to pi.'),
  kappa: z.number().nonnegative().optional().describe('vonMises: the concentration; 1 if left out.'),
});

const PARAMETERS = Object.values(DISTRIBUTIONS).flatMap(({ takes }) => takes);

function samplerOf(config: ConfigOutput<typeof options>) {
  const { seed, counter, distribution } = config;
  const { takes, gives, sampler } = DISTRIBUTIONS[distribution];
  const dtype = config.dtype ?? (distribution === 'integers' ? 'int32' : 'float32');
  const foreign = PARAMETERS.find((name) => config[name] !== undefined && !takes.includes(name));
  if (foreign) {
    throw new OpyardError(
      'BAD_CONFIG',
      `The ${distribution} distribution takes ${takes.join(' and ')}, not '${foreign}'.`,
    );
  }
  if (!gives.includes(kindOf(dtype))) {
    const hint = kindOf(dtype) === 'complex' ? '' : " For whole numbers, use distribution: 'integers'.";
    throw new OpyardError('DTYPE_MISMATCH', `The ${distribution} distribution does not give ${dtype}.${hint}`);
  }
  return { ...sampler(dtype, config), dtype, stream: streamOf(seed, counter) };
}

function checkCounter(counter: TensorSpec, configured: number | bigint): void {
  if (configured > 0)
    throw new OpyardError('BAD_CONFIG', "'counter' must be either in the config or an input, and not both.");
  if (counter.isScalar || !isInteger(counter.dtype))
    throw new OpyardError(
      'DTYPE_MISMATCH',
      "The input 'counter' must be a tensor of integers. Make it with { dtype: 'int32' }.",
    );
  if (counter.shape.length > 0)
    throw new OpyardError('SHAPE_MISMATCH', `'counter' must have shape [], but is ${formatSpec(counter)}.`);
}

/** Random numbers from a seed. */
export const Random = defineFunction({
  name: 'Random',
  doc: 'Random numbers from Philox 4x32-10. An element depends only on the config and its flat position, not on the device. With the counter in an integer tensor, a replay can draw fresh values.',
  inputs: ['counter?'],
  outputs: ['y'],
  config: options,
  infer([counter], config) {
    if (counter) checkCounter(counter, config.counter);
    return [{ shape: config.shape, dtype: samplerOf(config).dtype }];
  },
  examples: [
    {
      inputs: [],
      config: { shape: [4], seed: 0, distribution: 'integers', dtype: 'uint32' },
      outputs: [{ data: [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8], dtype: 'uint32' }],
    },
    { inputs: [], config: { shape: [2], seed: 0, low: 10, high: 20 }, outputs: [[13.990464, 18.805202]] },
    { inputs: [], config: { shape: [2, 3], seed: 1, distribution: 'normal', std: 0.1 } },
    { inputs: [{ data: 7, dtype: 'int32' }], config: { shape: [3], seed: 1 } },
  ],
});

const random = kernel(Random, 'any', {
  handles: HANDLES_ALL,
  plan: (_, __, { config }) => samplerOf(config),
  calc(inputs, outputs, { plan: { code, constants, draws, stream, dtype }, call, calc }) {
    const y = outputs.at(0);
    if (y.size === 0) return;
    const counter = inputs.all.map(({ tensor }) => tensor);
    const finish = (flat: Tensor) => copyInto(calc, flat.reshape(y.shape), y);
    if (!draws) {
      const config = {
        shape: [y.size],
        constants: { ...constants, ...stream },
        code: counter.length > 0 ? countedFrom(code) : code,
        dtype,
      };
      if (!y.layout.contiguous) return finish(call(Generate, counter, config)[0]);
      return calc(Generate, counter, [new BufferArg(y.tensor.reshape([y.size]), y.mode)], config);
    }

    const pairs = partsOf(draws.gives) > partsOf(dtype);
    const count = pairs ? Math.ceil(y.size / 2) : y.size;
    const bits = wordsOf(call, stream, counter, (count * draws.count * bytesOf(draws.dtype)) / 4).view({
      dtype: draws.dtype,
      shape: [count, draws.count],
    });
    const columns = (shape: Shape) =>
      Array.from({ length: draws.count }, (_, k) => bits.slice(null, k).reshape(shape)) as [Tensor];
    const config = { constants, code, dtype: draws.gives };
    if (!pairs) return calc(Map, columns(y.shape), outputs, config);
    // Pairs are written in place where the output can be viewed as complex numbers.
    const paired = y.layout.contiguous && y.size % 2 === 0 && y.layout.offset % 2 === 0;
    if (paired && dtype === realOf(draws.gives) && y.mode === 'assign') {
      return calc(Map, columns([count]), [y.tensor.view({ dtype: draws.gives })], config);
    }
    finish(call(Map, columns([count]), config)[0].view({ dtype: realOf(draws.gives), shape: [y.size] }));
  },
});

export const randomness = { functions: { Random }, kernels: [random] } satisfies FunctionGroup;
