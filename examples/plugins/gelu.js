// The exact GELU. Each result needs one element, so a plain Map is all that it takes.
import { defineFunction, definePlugin, kernel } from 'opyard';

export const Gelu = defineFunction({
  name: 'Gelu',
  doc: 'x times the probability that a standard normal value is less than x.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['float16', 'float32', 'float64'],
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[-1, 0, 2]], outputs: [[-0.15865525, 0, 1.95449974]] }],
});

const exact = kernel(Gelu, 'any', {
  calc: (inputs, outputs, { calc }) =>
    calc('Map', inputs, outputs, { code: '(x) => 0.5 * x * (1 + erf(x * Math.SQRT1_2))' }),
});

export default definePlugin({ name: 'gelu', functions: [Gelu], kernels: [exact] });
