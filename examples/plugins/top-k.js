// The k greatest elements of each row, in Vectorize. An output's length that no input gives comes from `sizes`.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel, z } from 'opyard';

export const TopK = defineFunction({
  name: 'TopK',
  doc: 'The k greatest elements along the last axis and their positions: the first of equals first, and NaN greatest.',
  inputs: ['x'],
  outputs: ['values', 'indices'],
  dtypes: ['float16', 'float32', 'float64', 'int32', 'uint8'],
  config: z.object({ k: z.int().positive() }),
  infer([x], { k }) {
    if (!(x.shape.at(-1) >= k))
      throw new OpyardError('SHAPE_MISMATCH', `The rows of ${formatSpec(x)} must have at least ${k} elements.`);
    const shape = x.shape.with(-1, k);
    return [x.dtype, 'int32'].map((dtype) => ({ shape, dtype }));
  },
  examples: [
    { inputs: [[[3, 9, -1, 9, 4]]], config: { k: 3 }, outputs: [[[9, 9, 4]], { data: [[1, 3, 4]], dtype: 'int32' }] },
  ],
});

const select = kernel(TopK, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Vectorize', inputs, outputs, { signature: '(n)->(k),(k)', sizes: config, code: '(x) => x.topK(k)' }),
});

export default definePlugin({ name: 'top-k', functions: [TopK], kernels: [select] });
