// Felzenszwalb and Huttenlocher's method: squared distances are separable, so each axis takes one pass.
import { defineFunction, kernel, z } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { checkPerAxis } from '../movement/pad.js';
import { Map, Vectorize } from '../primitives/functions.js';

const spacing = z.number().positive();

/** The Euclidean distance to the background. */
export const DistanceTransform = defineFunction({
  name: 'DistanceTransform',
  doc: "The Euclidean distance from each element to the nearest zero, as SciPy's distance_transform_edt; Infinity if there is none.",
  shadowable: true,
  inputs: ['mask'],
  outputs: ['distance'],
  config: z.object({
    sampling: z
      .union([spacing, z.array(spacing).readonly()])
      .default(1)
      .describe('The distance between neighbours, or one for each axis.'),
  }),
  infer([mask], { sampling }) {
    if (typeof sampling !== 'number') checkPerAxis('sampling', sampling, mask);
    return [{ shape: mask.shape, dtype: 'float32' }];
  },
  examples: [
    {
      inputs: [{ data: [0, 1, 1, 1], shape: [2, 2], dtype: 'bool' }],
      config: { sampling: [3, 4] },
      outputs: [{ data: [0, 4, 3, 5], shape: [2, 2] }],
    },
  ],
});

// y[i] is the least f[j] + weight * (i - j)^2. A stack keeps the parabolas that are lowest somewhere: each one's j, and from where.
const ENVELOPE = `(f) => {
  const apex = zeros([n], 'int32'), from = zeros([n]), y = zeros([n]);
  let last = -1, lowest = 0;
  for (let i = 0; i < n; i++) {
    if (f.at(i) === Infinity) continue;
    let meet = -Infinity;
    for (let k = last; k >= 0; k--) {
      const j = apex.at(k);
      meet = ((f.at(i) - f.at(j)) / (weight * float32(i - j)) + float32(i + j)) / 2;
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
    y.set(i, f.at(apex.at(lowest)) + weight * square(float32(i - apex.at(lowest))));
  }
  return y;
}`;

const separable = kernel(DistanceTransform, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, { config: { sampling }, call, calc }) {
    const { shape } = inputs.at(0);
    const spacings = shape.map((_, axis) => (typeof sampling === 'number' ? sampling : sampling[axis]!));
    // Squares of the spacings themselves could leave float32's range.
    const unit = spacings[0] ?? 1;
    // Each pass moves the first axis to the end and works along it, so the last pass restores their order.
    const turned = shape.map((_, axis) => (axis + 1) % shape.length);
    let squares = call(Map, inputs, { code: '(x) => float32(x === 0 ? 0 : Infinity)' })[0]!;
    for (const each of spacings) {
      const config = { signature: '(n)->(n)', code: ENVELOPE, constants: { weight: (each / unit) ** 2 } };
      const [next] = call(Vectorize, [squares.transpose(turned)], config);
      squares.dispose();
      squares = next;
    }
    calc(Map, [squares], outputs, { code: '(x) => sqrt(x) * unit', constants: { unit } });
  },
});

export const distances = { functions: { DistanceTransform }, kernels: [separable] } satisfies FunctionGroup;
