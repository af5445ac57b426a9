// The activations that scale x by a smooth step of x.
import { ELEMENTWISE, defineFunction, z } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { FLOATS, alike } from './arguments.js';
import { asMap } from './lowering.js';

/** The Gaussian error linear unit. */
export const Gelu = defineFunction({
  name: 'Gelu',
  doc: 'x times the probability that a standard normal value is less than x.',
  shadowable: true,
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: z.object({
    approximate: z.enum(['none', 'tanh']).default('none').describe("With 'tanh', the approximation that GPT-2 uses."),
  }),
  infer: ([x]) => [alike({ x })],
  gradient: 'auto',
  chunking: ELEMENTWISE,
  examples: [
    { inputs: [[-1, 0, 2]], outputs: [[-0.15865525, 0, 1.95449974]] },
    { inputs: [[-1, 0, 2]], config: { approximate: 'tanh' }, outputs: [[-0.15880801, 0, 1.95459769]] },
  ],
});

/** The sigmoid linear unit. */
export const Silu = defineFunction({
  name: 'Silu',
  doc: 'x times its Sigmoid, also known as swish.',
  shadowable: true,
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  infer: ([x]) => [alike({ x })],
  gradient: 'auto',
  chunking: ELEMENTWISE,
  examples: [{ inputs: [[-1, 0, 2]], outputs: [[-0.26894142, 0, 1.76159416]] }],
});

const GELU = {
  none: '0.5 * x * (1 + erf(x * Math.SQRT1_2))',
  // (1 + tanh(u)) / 2 is the sigmoid of 2u, which is cheaper and does not cancel.
  tanh: `x / (1 + exp(x * (${-Math.sqrt(8 / Math.PI)} - ${0.044715 * Math.sqrt(8 / Math.PI)} * x * x)))`,
};

/** Gelu and Silu, with their portable kernels. */
export const gates = {
  functions: { Gelu, Silu },
  kernels: [
    asMap(Gelu, (T, { approximate }) => ({
      code: `(given) => { const x = ${T}(given); return ${GELU[approximate]}; }`,
    })),
    asMap(Silu, (T) => ({ code: `(x) => ${T}(x) / (1 + exp(-${T}(x)))` })),
  ],
} satisfies FunctionGroup;
