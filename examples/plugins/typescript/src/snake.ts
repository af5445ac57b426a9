// An elementwise operator with a derived gradient, and a second kernel for `opyard bench` to compare.
import { defineFunction, kernel, z } from 'opyard';

export const Snake = defineFunction({
  name: 'Snake',
  doc: 'A periodic activation: x + sin(frequency * x)^2 / frequency.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['float32', 'float64'],
  config: z.object({ frequency: z.number().positive().default(1) }),
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  examples: [{ inputs: [[0, Math.PI / 4]], config: { frequency: 2 }, outputs: [[0, Math.PI / 4 + 0.5]] }],
  gradient: 'auto',
});

export const snake = kernel(Snake, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Map', inputs, outputs, {
      constants: config,
      code(x) {
        const { sin, frequency } = this;
        const wave = sin(frequency * x);
        return x + (wave * wave) / frequency;
      },
    }),
});

export const snakeByHand = kernel(Snake, 'cpu', {
  name: 'plain-loop',
  priority: -1,
  accepts: ([x]) => x.dtype === 'float32' || 'it needs float32',
  calc([x], [y], { config: { frequency } }) {
    const results = y.array('cpu', 'float32');
    x.array('cpu', 'float32').forEach((value, i) => {
      results[i] = value + Math.sin(frequency * value) ** 2 / frequency;
    });
  },
});
