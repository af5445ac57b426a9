// The Euclidean distance transform in linear time, by Felzenszwalb and Huttenlocher's method: Vectorize with scratch.
import { defineFunction, definePlugin, kernel } from 'opyard';

export const DistanceTransform = defineFunction({
  name: 'DistanceTransform',
  doc: 'The distance from each element to the nearest zero, or Infinity if there is none.',
  inputs: ['mask'],
  outputs: ['distance'],
  dtypes: ['bool', 'uint8'],
  infer: ([{ shape }]) => [{ shape, dtype: 'float32' }],
  examples: [
    {
      inputs: [{ data: [0, 1, 1, 1, 1, 1], shape: [2, 3], dtype: 'bool' }],
      outputs: [{ data: [0, 1, 2, 1, Math.SQRT2, Math.sqrt(5)], shape: [2, 3], dtype: 'float32' }],
    },
  ],
});

// y[i] is the least f[j] + (i - j)^2. A stack keeps the parabolas that are lowest somewhere: each one's j, and from where.
const code = `(f) => {
  const apex = zeros([n], 'int32'), from = zeros([n]), y = zeros([n]);
  let last = -1, lowest = 0;
  for (let i = 0; i < n; i++) {
    if (f.at(i) === Infinity) continue;
    let meet = -Infinity;
    for (let k = last; k >= 0; k--) {
      const j = apex.at(k);
      meet = ((f.at(i) - f.at(j)) / float32(i - j) + float32(i + j)) / 2;
      if (meet > from.at(k)) break;
      last = k - 1;
    }
    last += 1;
    apex.set(last, i);
    from.set(last, meet);
  }
  for (let i = 0; i < n; i++) {
    for (let k = lowest + 1; k <= last; k++) {
      if (from.at(k) > i) break;
      lowest = k;
    }
    y.set(i, f.at(apex.at(lowest)) + square(float32(i - apex.at(lowest))));
  }
  return y;
}`;

const separable = kernel(DistanceTransform, 'any', {
  calc(inputs, outputs, { call, calc }) {
    let [squares] = call('Map', inputs, { code: '(inside) => float32(inside ? Infinity : 0)' });
    // Each pass moves the first axis to the end and works along it, so the last pass restores their order.
    const rank = squares.shape.length;
    const turned = squares.shape.map((_, axis) => (axis + 1) % rank);
    for (let pass = 0; pass < rank; pass++)
      [squares] = call('Vectorize', [squares.transpose(turned)], { signature: '(n)->(n)', code });
    calc('Sqrt', [squares], outputs);
  },
});

export default definePlugin({ name: 'distance-transform', functions: [DistanceTransform], kernels: [separable] });
