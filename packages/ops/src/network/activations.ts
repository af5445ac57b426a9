import { ELEMENTWISE, defineFunction } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { FLOATS, REALS, alike } from './arguments.js';
import { asMap } from './lowering.js';

/** The rectifier. */
export const Relu = defineFunction({
  name: 'Relu',
  doc: 'The greater of x and 0. A NaN stays.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REALS,
  infer: ([x]) => [alike({ x })],
  gradient: 'ReluGrad',
  chunking: ELEMENTWISE,
  examples: [{ inputs: [[-1.5, 0.5, 2]], outputs: [[0, 0.5, 2]] }],
});

/** The gradient of Relu. */
export const ReluGrad = defineFunction({
  name: 'ReluGrad',
  doc: "Relu's gradient: 0 where x is at most 0, and dy elsewhere. Relu's output serves as x too.",
  inputs: ['dy', 'x'],
  outputs: ['dx'],
  dtypes: REALS,
  infer: ([dy, x]) => [alike({ x, dy })],
  chunking: ELEMENTWISE,
  examples: [
    {
      inputs: [
        [5, 6, 7],
        [-1, 0, 2],
      ],
      outputs: [[0, 0, 7]],
    },
  ],
});

/** The logistic function. */
export const Sigmoid = defineFunction({
  name: 'Sigmoid',
  doc: 'The logistic function, 1 / (1 + exp(-x)).',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  infer: ([x]) => [alike({ x })],
  gradient: 'SigmoidGrad',
  chunking: ELEMENTWISE,
  examples: [{ inputs: [[-1, 0, 2]], outputs: [[0.26894142, 0.5, 0.88079708]] }],
});

/** The gradient of Sigmoid. */
export const SigmoidGrad = defineFunction({
  name: 'SigmoidGrad',
  doc: "Sigmoid's gradient, dy * y * (1 - y), from its output y.",
  inputs: ['dy', 'y'],
  outputs: ['dx'],
  dtypes: FLOATS,
  infer: ([dy, y]) => [alike({ y, dy })],
  chunking: ELEMENTWISE,
  examples: [
    {
      inputs: [
        [4, 16],
        [0.5, 0.25],
      ],
      outputs: [[1, 3]],
    },
  ],
});

/** Relu, Sigmoid and their gradients, with their portable kernels. */
export const activations = {
  functions: { Relu, ReluGrad, Sigmoid, SigmoidGrad },
  kernels: [
    asMap(Relu, () => ({ code: '(x) => x <= 0 ? 0 : x' })),
    asMap(ReluGrad, () => ({ code: '(dy, x) => x <= 0 ? 0 : dy' })),
    // exp never overflows here, so the tiny results of very negative x keep their digits.
    asMap(Sigmoid, (T) => ({
      code: `(x) => {
        const small = exp(-abs(${T}(x)));
        return (x < 0 ? small : 1) / (1 + small);
      }`,
    })),
    asMap(SigmoidGrad, (T) => ({ code: `(dy, y) => ${T}(dy) * y * (1 - ${T}(y))` })),
  ],
} satisfies FunctionGroup;
