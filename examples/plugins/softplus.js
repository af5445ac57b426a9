// A new operator with its gradient. Each kernel is portable: written once, and compiled for every device and dtype.
import { broadcastShapes, defineFunction, definePlugin, kernel, resultType, z } from 'opyard';

const shared = {
  dtypes: ['float16', 'float32', 'float64'],
  config: z.object({ beta: z.number().positive().default(1) }),
};

export const Softplus = defineFunction({
  ...shared,
  name: 'Softplus',
  doc: 'A smooth ReLU.',
  inputs: ['x'],
  outputs: ['y'],
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[0, 100]], config: { beta: 2 }, outputs: [[0.34657359, 100]] }],
  gradient: 'SoftplusGrad',
});

export const SoftplusGrad = defineFunction({
  ...shared,
  name: 'SoftplusGrad',
  inputs: ['dy', 'x'],
  outputs: ['dx'],
  infer: ([dy, x]) => [{ shape: broadcastShapes(dy.shape, x.shape), dtype: resultType(dy, x) }],
});

const elementwise = (fn, code) =>
  kernel(fn, 'any', {
    calc: (inputs, outputs, { config, calc }) => calc('Map', inputs, outputs, { code, constants: config }),
  });

export default definePlugin({
  name: 'softplus',
  functions: [Softplus, SoftplusGrad],
  kernels: [
    elementwise(Softplus, '(x) => max(x, 0) + log1p(exp(-abs(beta * x))) / beta'),
    elementwise(SoftplusGrad, '(dy, x) => dy / (1 + exp(-beta * x))'),
  ],
});
