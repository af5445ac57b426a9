// Gravity between all pairs of bodies, in Tiles, with the hardware's own rsqrt.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel, z } from 'opyard';

const bodies = (...data) => ({ data, shape: [data.length / 3, 3] });

export const NBody = defineFunction({
  name: 'NBody',
  doc: "Each body's acceleration: the sum over all bodies of mass * d / (|d|^2 + softening^2)^1.5, with d the way to it.",
  inputs: ['positions', 'masses'],
  outputs: ['accelerations'],
  dtypes: ['float32'],
  config: z.object({ softening: z.number().positive().default(0.1) }),
  infer([positions, masses]) {
    const [n] = positions.shape;
    const given = `${formatSpec(positions)} and ${formatSpec(masses)}`;
    if (given !== `float32[${n},3] and float32[${n}]`)
      throw new OpyardError('BAD_ARGUMENT', `It takes float32[n,3] and float32[n], not ${given}.`);
    return [{ shape: [n, 3], dtype: 'float32' }];
  },
  examples: [
    {
      inputs: [bodies(0, 0, 0, 1, 2, -2), [250, 125]],
      config: { softening: 4 },
      outputs: [bodies(1, 2, -2, -2, -4, 4)],
    },
  ],
});

// Each pair of a block keeps sums of its own, which are folded once, after the loop. Past the last body, masses read as 0.
const code = `(positions, masses, [i]) => {
  const column = (first, axis) => positions.tile([first, axis], [B, 1]);
  const x = column(i, 0), y = column(i, 1), z = column(i, 2);
  let ax = zeros([B, B]), ay = zeros([B, B]), az = zeros([B, B]);
  for (let j = 0; j < masses.shape[0]; j += B) {
    const dx = column(j, 0).T - x, dy = column(j, 1).T - y, dz = column(j, 2).T - z;
    const near = rsqrt(dx * dx + dy * dy + dz * dz + softening * softening);
    const pull = masses.tile([j], [B]) * near * near * near;
    [ax, ay, az] = [ax + dx * pull, ay + dy * pull, az + dz * pull];
  }
  const axis = arange(3), row = { axis: 1, keepDims: true };
  return where(axis === 0, ax.sum(row), where(axis === 1, ay.sum(row), az.sum(row)));
}`;

const allPairs = kernel(NBody, 'any', {
  calc(inputs, outputs, { config, calc }) {
    const [{ shape }, B] = [inputs.at(0), 64];
    calc('Tiles', inputs, outputs, { code, shape, tile: [B, 3], sizes: { B }, constants: config, math: 'fast' });
  },
});

export default definePlugin({ name: 'n-body', functions: [NBody], kernels: [allPairs] });
