// One step of k-means: Tiles finds each point's nearest centroid, and Accumulate adds up each centroid's points.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel } from 'opyard';

const matrix = (rows, ...data) => ({ data, shape: [rows, data.length / rows] });
const integers = (...data) => ({ data, dtype: 'int32' });

export const KMeansStep = defineFunction({
  name: 'KMeansStep',
  doc: "Each point's nearest centroid, and the sum and the number of each centroid's points. sums / counts is the next centroid.",
  inputs: ['points', 'centroids'],
  outputs: ['labels', 'sums', 'counts'],
  dtypes: ['float32'],
  infer([points, centroids]) {
    const [[n, d], [k]] = [points.shape, centroids.shape];
    if (points.shape.length !== 2 || !k || !d || formatSpec(centroids) !== formatSpec({ ...points, shape: [k, d] })) {
      const given = `${formatSpec(points)} and ${formatSpec(centroids)}`;
      throw new OpyardError('BAD_ARGUMENT', `It takes float32[n,d] and float32[k,d], k and d above 0, not ${given}.`);
    }
    return [
      { shape: [n], dtype: 'int32' },
      { shape: [k, d], dtype: 'float32' },
      { shape: [k], dtype: 'int32' },
    ];
  },
  examples: [
    {
      inputs: [matrix(4, 0, 1, 9, 8, 1, 2, -1, 4), matrix(3, 10, 10, 1, 1, -20, 0)],
      outputs: [integers(1, 0, 1, 1), matrix(3, 9, 8, 0, 7, 0, 0), integers(1, 3, 0)],
    },
  ],
});

// A squared distance is |p|^2 - 2 p.c + |c|^2, and the first term is the same for all of a point's centroids.
const NEAREST = `(points, centroids, [i]) => {
  const p = points.tile([i, 0], [B, D]), k = centroids.shape[0], row = { axis: 1 };
  let best = full([B], Infinity), label = zeros([B], 'int32');
  for (let j = 0; j < k; j += B) {
    const c = centroids.tile([j, 0], [B, D]);
    const distances = where(j + arange(B) < k, square(c).sum(row), Infinity) - 2 * dot(p, c.T);
    const least = distances.min(row);
    label = where(least < best, j + distances.argMin(row), label);
    best = minimum(best, least);
  }
  return label;
}`;

const step = kernel(KMeansStep, 'any', {
  calc(inputs, outputs, { call, calc }) {
    const [points] = inputs;
    const [labels, sums, counts] = outputs;
    const [[n, D], B] = [points.shape, 128];
    calc('Tiles', inputs, [labels], { code: NEAREST, shape: [n], tile: [B], sizes: { B, D } });
    const [columns] = call('Arange', [], { stop: D });
    calc('Accumulate', [points, labels.tensor.reshape([n, 1]), columns], [sums], {
      code: '(x, label, column) => ({ at: [label, column], value: x })',
      shape: sums.shape,
    });
    calc('Accumulate', [labels], [counts], {
      code: '(label) => ({ at: label, value: 1 })',
      shape: counts.shape,
      dtype: 'int32',
    });
  },
});

export default definePlugin({ name: 'k-means', functions: [KMeansStep], kernels: [step] });
