import { defineFunction, fitScalar, kernel, z } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';

/** A tensor with one value throughout. */
export const Full = defineFunction({
  name: 'Full',
  doc: 'A tensor with one value throughout.',
  inputs: [],
  outputs: ['y'],
  config: z.object({
    shape: z.shape().describe("The result's shape."),
    value: z.scalar().describe('The value of every element.'),
    dtype: z.dtype().default('float32').describe("The result's dtype."),
  }),
  infer(_, { shape, value, dtype }) {
    fitScalar(value, dtype);
    return [{ shape, dtype }];
  },
  examples: [{ inputs: [], config: { shape: [3], value: 7 }, outputs: [[7, 7, 7]] }],
});

const full = kernel(Full, 'any', {
  handles: HANDLES_ALL,
  forwards: true,
  plan: (_, __, { config: { shape, value, dtype } }) => ({ shape, dtype, constants: { value }, code: '() => value' }),
  calc: (inputs, outputs, { plan, calc }) => calc(Generate, inputs, outputs, plan),
});

export const filling = { functions: { Full }, kernels: [full] } satisfies FunctionGroup;
