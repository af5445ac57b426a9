import { defineFunction, z, type ConfigOutput, type TensorSpec } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { FLOATS, alike, fourAxes } from './arguments.js';
import { asGenerate } from './lowering.js';

const normalisation = z.object({
  size: z
    .int()
    .min(1)
    .max(2 ** 30)
    .describe('How many neighbouring channels are summed.'),
  scale: z.number().describe('The weight of their squares.'),
  pow: z.number().describe("The denominator's exponent."),
});

const constantsOf = ({ size, scale, pow }: ConfigOutput<typeof normalisation>) => ({
  before: Math.floor((size - 1) / 2),
  after: Math.floor(size / 2),
  scale,
  exponent: pow,
});

function images(result: TensorSpec): TensorSpec {
  fourAxes('x', result.shape);
  return result;
}

const pixel = (...data: number[]) => ({ shape: [1, 3, 1, 1], data });
const example = {
  config: { size: 2, scale: 1, pow: 1 },
  x: pixel(1, 0, 2),
  y: pixel(0.5, 0, 0.4),
  denom: pixel(2, 5, 5),
};

/** Local response normalisation. */
export const CrossMapNormal = defineFunction({
  name: 'CrossMapNormal',
  doc: 'Local response normalisation of images [N, C, H, W]: denom = 1 + scale * sum(x^2) over channels c - floor((size - 1) / 2) to c + floor(size / 2), and y = x * denom^-pow.',
  inputs: ['x'],
  outputs: ['y', 'denom'],
  dtypes: FLOATS,
  config: normalisation,
  infer: ([x]) => [images(x), x],
  gradient: 'CrossMapNormalGrad',
  examples: [{ inputs: [example.x], config: example.config, outputs: [example.y, example.denom] }],
});

/** The gradient of CrossMapNormal. */
export const CrossMapNormalGrad = defineFunction({
  name: 'CrossMapNormalGrad',
  doc: "CrossMapNormal's gradient, from its input and both its outputs.",
  inputs: ['dy', 'x', 'y', 'denom'],
  outputs: ['dx'],
  dtypes: FLOATS,
  config: normalisation,
  infer: ([dy, x, y, denom]) => [images(alike({ x, dy, y, denom }))],
  examples: [
    {
      inputs: [pixel(1, 1, 1), example.x, example.y, example.denom],
      config: example.config,
      outputs: [pixel(0, 0.2, -0.12)],
    },
  ],
});

const crossMapNormal = asGenerate(CrossMapNormal, (T, config) => ({
  constants: constantsOf(config),
  code: `(x, [n, c, row, column]) => {
    let sum = ${T}(0);
    for (let k = max(c - before, 0); k < min(c + after + 1, x.shape[1]); k++) sum += square(${T}(x.at(n, k, row, column)));
    const denom = 1 + scale * sum;
    return [x.at(n, c, row, column) * denom ** -exponent, denom];
  }`,
}));

const crossMapNormalGrad = asGenerate(CrossMapNormalGrad, (T, config) => ({
  constants: constantsOf(config),
  code: `(dy, x, y, denom, index) => {
    let sum = ${T}(0);
    for (let k = max(index[1] - after, 0); k < min(index[1] + before + 1, x.shape[1]); k++) {
      const other = index.with(1, k);
      sum += ${T}(dy.at(other)) * y.at(other) / denom.at(other);
    }
    return dy.at(index) * ${T}(denom.at(index)) ** -exponent - 2 * scale * exponent * sum * x.at(index);
  }`,
}));

/** CrossMapNormal and its gradient, with their portable kernels. */
export const crossMapNormalisation = {
  functions: { CrossMapNormal, CrossMapNormalGrad },
  kernels: [crossMapNormal, crossMapNormalGrad],
} satisfies FunctionGroup;
