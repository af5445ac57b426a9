import { defineFunction, definePlugin, kernel } from 'opyard';
import layerNorm from '../../examples/plugins/layer-norm.js';
import { lazily } from '../harness/check.js';
import { input } from '../harness/inputs.js';
import { alone } from '../jobs/arrays.js';
import { normaliseGradient } from '../jobs/operators.js';

const SHAPES = { gpu: [16_384, 4096], cpu: [4096, 4096], smoke: [20, 256] };

/** A plug-in with one Function, whose gradient is derived from `calc`. */
function deriving(name, declaration, calc) {
  const fn = defineFunction({ ...declaration, name, gradient: 'auto' });
  return definePlugin({ name, functions: [fn], kernels: [kernel(fn, 'any', { calc })] });
}

const softplus = deriving(
  'DerivedSoftplus',
  { inputs: ['x'], outputs: ['y'], infer: ([x]) => [x] },
  (inputs, outputs, { calc }) => calc('Map', inputs, outputs, { code: '(x) => max(x, 0) + log1p(exp(-abs(x)))' }),
);
const norm = deriving('DerivedLayerNorm', layerNorm.functions[0], layerNorm.kernels[0].calc);

function derived(plugin, argumentsOf = (...args) => args) {
  const name = `${plugin.name}Grad`;
  return {
    before(rt, ...inputs) {
      if (!rt.functions().includes(name)) rt.use(plugin);
      return argumentsOf(...inputs);
    },
    run: (rt, ...inputs) => rt.call(name, inputs),
  };
}

/** A gradient by hand, and the same job with the derived one. */
const pair = (name, job, opyard) => [
  { name: `${name}-by-hand`, ...job },
  { name: `${name}-derived`, ...job, opyard, versus: `${name}-by-hand`, target: { slowdown: 1.3 } },
];

export default {
  title: 'Derived gradients, beside ones written by hand',
  jobs({ scale }) {
    const [rows, n] = SHAPES[scale];
    const sigmoid = {
      inputs: [input([rows, n]), input([rows, n])],
      bytes: 12 * rows * n,
      tolerance: 1e-6,
      expected: (dy, x) => lazily(x.length, (i) => dy[i] / (1 + Math.exp(-x[i]))),
      opyard: (rt, ...args) => rt.call('Map', args, { code: '(dy, x) => dy / (1 + exp(-x))' }),
    };
    // No gradient depends on beta's values, so a copy of gamma stands in for it.
    const withBeta = (dy, x, gamma) => [dy, x, gamma, gamma.copy()];
    return [
      ...pair('softplus', sigmoid, derived(softplus)),
      ...pair('layer-norm', alone(normaliseGradient(rows, n)), derived(norm, withBeta)),
    ];
  },
};
