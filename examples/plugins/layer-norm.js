// LayerNorm over the last axis, fused: one Reduce finds each row's mean and variance together, and one Map applies them.
import { OpyardError, defineFunction, definePlugin, formatSpec, kernel, sameShape, z } from 'opyard';

const shared = { dtypes: ['float32', 'float64'], config: z.object({ eps: z.number().positive().default(1e-5) }) };

function expect(name, given, shape, dtype) {
  if (sameShape(given.shape, shape) && given.dtype === dtype) return { shape, dtype };
  const code = given.dtype === dtype ? 'SHAPE_MISMATCH' : 'DTYPE_MISMATCH';
  throw new OpyardError(code, `${name} must be ${formatSpec({ shape, dtype })}, not ${formatSpec(given)}.`);
}

function rowOf({ shape }) {
  if (!shape.at(-1)) throw new OpyardError('SHAPE_MISMATCH', 'x needs a last axis that is not empty.');
  return shape.slice(-1);
}

export const LayerNorm = defineFunction({
  ...shared,
  name: 'LayerNorm',
  doc: 'Gives each row of x mean 0 and variance 1, then scales it by gamma and shifts it by beta.',
  inputs: ['x', 'gamma', 'beta'],
  outputs: ['y'],
  infer([x, gamma, beta]) {
    expect('gamma', gamma, rowOf(x), x.dtype);
    expect('beta', beta, rowOf(x), x.dtype);
    return [{ shape: x.shape, dtype: x.dtype }];
  },
  examples: [{ inputs: [[[1, 2, 6]], [1, 2, 1], [0, 0, 5]], outputs: [[[-0.92582, -0.92582, 6.38873]]] }],
  gradient: 'LayerNormGrad',
});

export const LayerNormGrad = defineFunction({
  ...shared,
  name: 'LayerNormGrad',
  inputs: ['dy', 'x', 'gamma'],
  outputs: ['dx', 'dgamma', 'dbeta'],
  infer([dy, x, gamma]) {
    const row = expect('gamma', gamma, rowOf(x), x.dtype);
    return [expect('dy', dy, x.shape, x.dtype), row, row];
  },
});

/** Merges the count, mean and squared deviations of two parts of a row. Unlike a sum of squares, it never cancels. */
const MOMENTS = {
  axis: -1,
  keepDims: true,
  commutative: true,
  load: '(x) => ({ n: castLike(x, 1), mean: x, squares: castLike(x, 0) })',
  code: `(a, b) => {
    const n = a.n + b.n, gap = b.mean - a.mean, share = b.n / n;
    return { n, mean: a.mean + gap * share, squares: a.squares + b.squares + gap * gap * a.n * share };
  }`,
  store: '(row) => [row.mean, 1 / sqrt(row.squares / row.n + eps)]',
};

/** Two sums in one pass. */
const PAIRS = { code: '(a, b) => ({ p: a.p + b.p, q: a.q + b.q })', identity: { p: 0, q: 0 }, commutative: true };

const forward = kernel(LayerNorm, 'any', {
  calc(inputs, outputs, { config, call, calc }) {
    const [x, gamma, beta] = inputs;
    const [mean, scale] = call('Reduce', [x], { ...MOMENTS, constants: config });
    calc('Map', [x, mean, scale, gamma, beta], outputs, {
      code: '(x, mean, scale, gamma, beta) => (x - mean) * scale * gamma + beta',
    });
  },
});

const backward = kernel(LayerNormGrad, 'any', {
  calc(inputs, outputs, { config, call, calc }) {
    const [dy, x, gamma] = inputs;
    const [dx, dgamma, dbeta] = outputs;
    const [mean, scale] = call('Reduce', [x], { ...MOMENTS, constants: config });
    const [p, q] = call('Reduce', [dy, x, mean, scale, gamma], {
      ...PAIRS,
      axis: -1,
      keepDims: true,
      load: '(dy, x, mean, scale, gamma) => ({ p: dy * gamma, q: dy * gamma * (x - mean) * scale })',
      store: '(sums) => [sums.p / n, sums.q / n]',
      constants: { n: gamma.size },
    });
    calc('Map', [dy, x, mean, scale, gamma, p, q], [dx], {
      code: '(dy, x, mean, scale, gamma, p, q) => scale * (dy * gamma - p - (x - mean) * scale * q)',
    });
    calc('Reduce', [dy, x, mean, scale], [dgamma, dbeta], {
      ...PAIRS,
      axis: [...x.shape.keys()].slice(0, -1),
      load: '(dy, x, mean, scale) => ({ p: dy * (x - mean) * scale, q: dy })',
      store: '(sums) => [sums.p, sums.q]',
    });
  },
});

export default definePlugin({
  name: 'layer-norm',
  functions: [LayerNorm, LayerNormGrad],
  kernels: [forward, backward],
});
