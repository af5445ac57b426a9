import { defineFunction, definePlugin, kernel, z } from 'opyard';

const Contrast = defineFunction({
  name: 'Contrast',
  doc: 'Stretches the grey levels between low and high over 0 to 255.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: ['uint8'],
  config: z.object({ low: z.int().default(0), high: z.int().default(255) }),
  infer: ([x]) => [{ shape: x.shape, dtype: 'uint8' }],
  examples: [
    { inputs: [{ data: [0, 20, 99], dtype: 'uint8' }], config: { low: 10, high: 61 }, outputs: [[0, 50, 255]] },
  ],
});

const code = '(x) => uint8(round(min(max(float32(x) - low, 0) * 255 / (high - low), 255)))';

export default definePlugin({
  name: 'contrast',
  functions: [Contrast],
  kernels: [
    kernel(Contrast, 'any', {
      calc: (inputs, outputs, { config, calc }) => calc('Map', inputs, outputs, { constants: config, code }),
    }),
  ],
});
