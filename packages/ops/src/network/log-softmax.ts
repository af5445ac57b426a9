import { defineFunction, kernel, normalizeAxis, z } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { axisLast } from '../axis-last.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Vectorize } from '../primitives/functions.js';
import { wholeAxis } from '../whole-axis.js';
import { FLOATS, alike } from './arguments.js';

/** The logarithm of Softmax. */
export const LogSoftmax = defineFunction({
  name: 'LogSoftmax',
  doc: 'The logarithm of Softmax along an axis, which stays finite where Softmax rounds to 0.',
  shadowable: true,
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: z.object({ axis: z.int().default(-1).describe('The axis whose exponentials sum to 1.') }),
  infer([x], { axis }) {
    normalizeAxis(axis, x.shape.length);
    return [alike({ x })];
  },
  gradient: 'auto',
  chunking: wholeAxis(3),
  examples: [{ inputs: [[1, 2, 3]], outputs: [[-2.40760596, -1.40760596, -0.40760596]] }],
});

const logSoftmax = kernel(LogSoftmax, 'any', {
  handles: HANDLES_ALL,
  plan: ({ all: [x] }) => ({
    signature: '(n)->(n)',
    dtype: x!.dtype,
    code: `(x) => {
      const below = ${workingDType(x!.dtype)}(x) - x.max();
      return below - log(exp(below).sum());
    }`,
  }),
  calc(inputs, outputs, { config: { axis }, plan, calc }) {
    if (inputs.at(0).size > 0) calc(Vectorize, [axisLast(inputs.at(0), axis)], [axisLast(outputs.at(0), axis)], plan);
  },
});

/** LogSoftmax, with its portable kernel. */
export const logSoftmaxes = { functions: { LogSoftmax }, kernels: [logSoftmax] } satisfies FunctionGroup;
