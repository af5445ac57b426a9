import { lazily } from '../harness/check.js';
import { dataOf, input } from '../harness/inputs.js';

const sumOf = (length, term) => Array.from({ length }, (_, i) => term(i)).reduce((a, b) => a + b, 0);

/**
 * Dense matrices I + u uᵀ, whose inverse, determinant and factor have closed forms. `reversed` has their rows in reverse
 * order, so that elimination must swap them.
 */
function matricesOf(count, n, dtype) {
  let noise;
  const u = (z, i) => (2 * (noise ??= dataOf(input([count, n]), 2))[z * n + i]) / Math.sqrt(n);
  const batch = count > 1 ? [count] : [];
  const place = (at) => [Math.floor(at / (n * n)), Math.floor(at / n) % n, at % n];
  const described = (rowOf) =>
    input([...batch, n, n], {
      dtype,
      data: () =>
        new (dtype === 'float32' ? Float32Array : Float64Array)(count * n * n).map((_, at) => {
          const [z, i, j] = place(at);
          return Number(rowOf(i) === j) + u(z, rowOf(i)) * u(z, j);
        }),
    });
  /** The determinant of the first k rows and columns. */
  const minor = (z, k) => 1 + sumOf(k, (i) => u(z, i) ** 2);
  const entries = (entry) => () => lazily(count * n * n, (at) => entry(...place(at)));
  return {
    plain: described((i) => i),
    reversed: described((i) => n - 1 - i),
    sides: input([...batch, n, 1], { dtype }),
    solution: (_, b) =>
      lazily(count * n, (at) => {
        const [z, i] = [Math.floor(at / n), at % n];
        const side = (k) => b[z * n + n - 1 - k];
        return side(i) - (u(z, i) * sumOf(n, (k) => u(z, k) * side(k))) / minor(z, n);
      }),
    inverse: entries((z, i, j) => Number(i === n - 1 - j) - (u(z, i) * u(z, n - 1 - j)) / minor(z, n)),
    determinant: () => lazily(count, (z) => (-1) ** (n >> 1) * minor(z, n)),
    factor: entries((z, i, j) =>
      i < j ? 0 : (Number(i === j) * minor(z, j) + u(z, i) * u(z, j)) / Math.sqrt(minor(z, j) * minor(z, j + 1)),
    ),
  };
}

function jobsOf(suffix, count, n, dtype, target) {
  const { plain, reversed, sides, solution, inverse, determinant, factor } = matricesOf(count, n, dtype);
  const [width, cubes] = [dtype === 'float32' ? 4 : 8, count * n ** 3];
  // Small matrices are bound by memory, and large ones by arithmetic.
  const job = (fn, call, inputs, expected, flops, moved) => ({
    name: `${fn.toLowerCase()}-${suffix}`,
    inputs,
    expected,
    // A determinant gathers the rounding of every pivot.
    tolerance: dtype !== 'float32' ? 1e-9 : fn === 'Det' ? 1e-3 + 2e-6 * n : 1e-3,
    ...(count > 1 ? { bytes: count * width * (n * n + moved), versus: `copy-${suffix}` } : { flops: flops * cubes }),
    opyard: (rt, ...tensors) => rt.call(fn, tensors),
    numpy: `np.linalg.${call}`,
    torch: `torch.linalg.${call}`,
    target,
  });
  const copy = {
    name: `copy-${suffix}`,
    inputs: [plain],
    expected: (a) => a,
    bytes: 2 * count * width * n * n,
    opyard: (rt, a) => rt.call('Copy', [a]),
  };
  return [
    ...(count > 1 ? [copy] : []),
    job('Solve', 'solve(a, b)', [reversed, sides], solution, 2 / 3, 2 * n),
    job('Inverse', 'inv(a)', [reversed], inverse, 2, n * n),
    job('Det', 'det(a)', [reversed], determinant, 2 / 3, 1),
    job('Cholesky', 'cholesky(a)', [plain], factor, 1 / 3, n * n),
  ];
}

export default {
  title: 'Linear algebra',
  jobs({ device, scale }) {
    const [n, count] = { cpu: [1000, 1e6], gpu: [4096, 1e6], smoke: [70, 100] }[scale];
    return [
      ...jobsOf('large', 1, n, device === 'gpu' ? 'float32' : 'float64', { ofNative: 5 }),
      ...jobsOf('4x4', count, 4, 'float32'),
    ];
  },
};
