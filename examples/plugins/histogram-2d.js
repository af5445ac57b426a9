// A weighted 2-D histogram in Accumulate: the code says where each point's weight goes.
import { OpyardError, broadcastShapes, defineFunction, definePlugin, kernel, z } from 'opyard';

export const Histogram2d = defineFunction({
  name: 'Histogram2d',
  doc: 'The sum of the weights in each of bins by bins cells from low to high, both included. Other points are left out.',
  inputs: ['x', 'y', 'weight'],
  outputs: ['grid'],
  dtypes: ['float32', 'float64'],
  config: z.object({ bins: z.int().positive().default(256), low: z.number().default(-4), high: z.number().default(4) }),
  infer([x, y, weight], { bins, low, high }) {
    broadcastShapes(x.shape, y.shape, weight.shape);
    if (y.dtype !== x.dtype || weight.dtype !== x.dtype)
      throw new OpyardError('DTYPE_MISMATCH', `y and weight must be ${x.dtype}, as x is.`);
    if (low >= high) throw new OpyardError('BAD_ARGUMENT', 'low must be less than high.');
    return [{ shape: [bins, bins], dtype: x.dtype }];
  },
  examples: [
    {
      inputs: [
        [-1, -3, 4, 5, NaN],
        [1, 2, -4, 0, 0],
        [1, 2, 4, 8, 16],
      ],
      config: { bins: 2 },
      outputs: [{ data: [0, 3, 4, 0], shape: [2, 2] }],
    },
  ],
});

const binning = kernel(Histogram2d, 'any', {
  calc: (inputs, outputs, { config: { bins, low, high }, calc }) =>
    calc('Accumulate', inputs, outputs, {
      shape: [bins, bins],
      constants: { bins, low, high, scale: bins / (high - low) },
      // An index out of range is dropped.
      code: `(x, y, weight) => {
        const bin = (v) => (v >= low && v <= high ? min(int32((v - low) * scale), bins - 1) : -1);
        return { at: [bin(x), bin(y)], value: weight };
      }`,
    }),
});

export default definePlugin({ name: 'histogram-2d', functions: [Histogram2d], kernels: [binning] });
