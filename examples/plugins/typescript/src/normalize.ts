// Code for one row. TypeScript has no operators on objects, so a tile's arithmetic is in methods.
import { OpyardError, defineFunction, formatSpec, kernel, z } from 'opyard';

export const Normalize = defineFunction({
  name: 'Normalize',
  doc: 'Gives each row of x a root mean square of 1, and multiplies it by gain.',
  inputs: ['x', 'gain'],
  outputs: ['y'],
  dtypes: ['float32', 'float64'],
  config: z.object({ eps: z.number().positive().default(1e-6) }),
  infer([x, gain]) {
    const row = formatSpec({ shape: x.shape.slice(-1), dtype: x.dtype });
    if (x.shape.length > 0 && formatSpec(gain) === row) return [{ shape: x.shape, dtype: x.dtype }];
    throw new OpyardError('SHAPE_MISMATCH', `gain must be like one row of ${formatSpec(x)}, not ${formatSpec(gain)}.`);
  },
  examples: [{ inputs: [[[1, -7]], [10, 1]], outputs: [[[2, -1.4]]] }],
  gradient: 'auto',
});

export const normalize = kernel(Normalize, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Vectorize', inputs, outputs, {
      signature: '(n),(n)->(n)',
      constants: config,
      code(x, gain) {
        const { rsqrt, eps, n } = this;
        return x.multiply(rsqrt(x.square().sum() / n + eps)).multiply(gain);
      },
    }),
});
