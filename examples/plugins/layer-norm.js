// LayerNorm over the last axis and its gradient, in Vectorize: the code is for one row.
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

const forward = kernel(LayerNorm, 'any', {
  calc: (inputs, outputs, { config, calc }) =>
    calc('Vectorize', inputs, outputs, {
      signature: '(n),(n),(n)->(n)',
      constants: config,
      // Unlike a plain sum of squares, that of the centred row never cancels.
      code: `(x, gamma, beta) => {
        const centred = x - x.mean();
        return centred * rsqrt(square(centred).mean() + eps) * gamma + beta;
      }`,
    }),
});

const backward = kernel(LayerNormGrad, 'any', {
  calc(inputs, outputs, { config, calc, empty }) {
    const [dy, x] = inputs;
    const [dx, dgamma, dbeta] = outputs;
    const rows = x.shape.slice(0, -1);
    const [mean, scale] = [empty([...rows, 1], x.dtype), empty([...rows, 1], x.dtype)];
    calc('Vectorize', inputs, [dx, mean.reshape(rows), scale.reshape(rows)], {
      signature: '(n),(n),(n)->(n),(),()',
      constants: config,
      code: `(dy, x, gamma) => {
        const mean = x.mean(), scale = rsqrt(square(x - mean).mean() + eps);
        const unit = (x - mean) * scale, g = dy * gamma;
        return [scale * (g - g.mean() - unit * (g * unit).mean()), mean, scale];
      }`,
    });
    // The parameters' gradients are sums down the columns, both in one pass.
    calc('Reduce', [dy, x, mean, scale], [dgamma, dbeta], {
      axis: [...rows.keys()],
      load: '(dy, x, mean, scale) => ({ gamma: dy * (x - mean) * scale, beta: dy })',
      code: '(a, b) => ({ gamma: a.gamma + b.gamma, beta: a.beta + b.beta })',
      store: '(sums) => [sums.gamma, sums.beta]',
      identity: { gamma: 0, beta: 0 },
      commutative: true,
    });
  },
});

export default definePlugin({
  name: 'layer-norm',
  functions: [LayerNorm, LayerNormGrad],
  kernels: [forward, backward],
});
