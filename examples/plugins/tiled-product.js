// A matrix product in Tiles. What a block reads past a matrix's edge is 0, so no size needs code of its own.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel, z } from 'opyard';

const length = (usual) => z.int().positive().default(usual);
const matrix = (rows, ...data) => ({ data, shape: [rows, data.length / rows] });

export const TiledProduct = defineFunction({
  name: 'TiledProduct',
  doc: 'The product of two matrices, in blocks of M by N, K terms at a time. The default sizes suit a large GPU.',
  inputs: ['a', 'b'],
  outputs: ['y'],
  dtypes: ['float16', 'float32'],
  config: z.object({ M: length(128), N: length(128), K: length(16) }),
  infer([a, b]) {
    if (a.shape.length !== 2 || b.shape.length !== 2 || a.shape[1] !== b.shape[0])
      throw new OpyardError('SHAPE_MISMATCH', `It takes [m,k] and [k,n], not ${formatSpec(a)} and ${formatSpec(b)}.`);
    if (b.dtype !== a.dtype) throw new OpyardError('DTYPE_MISMATCH', `b must be ${a.dtype}, as a is.`);
    return [{ shape: [a.shape[0], b.shape[1]], dtype: a.dtype }];
  },
  examples: [{ inputs: [matrix(1, 1, 2), matrix(2, 1, 2, 3, 10, 20, 30)], outputs: [matrix(1, 21, 42, 63)] }],
});

const code = `(a, b, [i, j]) => {
  let y = zeros([M, N]);
  for (let k = 0; k < a.shape[1]; k += K) y += dot(a.tile([i, k], [M, K]), b.tile([k, j], [K, N]), { dtype: y.dtype });
  return y;
}`;

const blocked = kernel(TiledProduct, 'any', {
  calc(inputs, outputs, { config, calc }) {
    const { shape, dtype } = outputs.at(0);
    calc('Tiles', inputs, outputs, { code, shape, dtype, tile: [config.M, config.N], sizes: config });
  },
});

export default definePlugin({ name: 'tiled-product', functions: [TiledProduct], kernels: [blocked] });
