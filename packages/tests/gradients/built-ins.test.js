// The built-ins' gradients where checkFunction's variants do not reach: batches, borders, zeros, duplicates and flat regions.
import test from 'ava';
import { defineFunction, definePlugin, kernel, sizeOf } from 'opyard';
import { checkFunction } from 'opyard/testing';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const ints = (data, shape) => ({ data, shape, dtype: 'int32' });
const flat = (...shape) => ({ shape, data: Array(sizeOf(shape)).fill(2) });
const ZEROS = { shape: [3, 4], data: [2, 3, 0.5, -1, 2, 0, 3, 4, 0, 5, 0, 2] };
const BOTH = [false, true];
const BORDERS = ['nearest', 'reflect', 'constant'];
const GPU = true;

/** A name, the inputs (a shape stands for random values), the config, and whether it also runs on the GPU. */
// prettier-ignore
const CALLS = [
  ['Divide', [[2, 1, 3], [4, 1]], {}, GPU],
  ['Power', [[3], 2]],
  ['Std', [[3, 4]], { axis: 0, ddof: 1 }],
  ['Sum', [[3, 4]], { axis: [] }],
  ['Prod', [ZEROS], { axis: 1 }, GPU],
  ['LogSumExp', [[2, 3, 2]], { axis: [0, 2] }],
  ...BOTH.flatMap((exclusive) => BOTH.flatMap((reverse) => [
    ['CumSum', [[2, 3]], { exclusive, reverse }],
    ['CumProd', [ZEROS], { axis: 1, exclusive, reverse }, exclusive && reverse],
  ])),
  ['CumMax', [[2, 5]], { reverse: true }],
  ...BOTH.flatMap((transposeA) => BOTH.flatMap((transposeB) => [
    ['MatMul', [[2, 3, 3], [3, 3]], { transposeA, transposeB }, transposeA && !transposeB],
    ['MatMul', [[3, 3], [2, 3, 3]], { transposeA, transposeB }],
  ])),
  ...[[[2, 1, 2, 3], [3, 3, 2]], [[3], [2, 3, 4]], [[2, 4, 3], [3]], [[3], [3]], [[0, 2, 3], [3, 2]], [[1, 2, 3], [3]]]
    .map((shapes) => ['MatMul', shapes]),
  ['Einsum', [[2, 3, 3], [3, 4], [2]], { equation: 'bii,ij,b->jb' }],
  ['Concat', [[2, 1], [2, 0], [2, 3]], { axis: 1 }],
  ['Paste', [[3, 4], [2, 2], ints([1, 2])]],
  ['Take', [[2, 3, 2], ints([2, -1, 0, 2], [2, 2])], { axis: 1 }, GPU],
  ['TakeAlongAxis', [[1, 3], ints([2, 2, 0, 1], [2, 2])], {}, GPU],
  ...['assign', 'add', 'max'].map((combine) => ['Scatter', [[2, 3, 2], ints([2, 0, 2]), [3, 2]], { axis: -2, combine }]),
  ['Sort', [[4, 2]], { axis: 0 }],
  ['TopK', [[2, 5]], { k: 2, largest: false }],
  ['TopK', [[260]], { k: 258 }],
  ...BORDERS.flatMap((border) => [
    ['GaussianBlur', [flat(2, 3, 4)], { sigma: [2, 0, 0.6], border }],
    ['MeanFilter', [[3, 4]], { radius: [1, 5], border }],
    ['Sobel', [[3, 4]], { axis: -1, border }],
    ['Laplace', [[1, 4]], { border }],
    ['Convolve', [[3, 2], { shape: [2, 5], data: [1, 0, 2, -1, 0, 3, 0.5, 0, 4, -2] }], { border }, border === 'reflect'],
  ]),
  ['Sobel', [[2, 3, 2]]],
  ['DifferenceOfGaussians', [flat(3, 4)], { sigma1: 0.5, sigma2: 1 }],
  ['AffineTransform', [flat(3, 4)], { matrix: [[0.7, 0.2, 0.1], [-0.3, 0.9, 0.4]] }],
  ['Resize', [[2, 3]], { shape: [3, 5], interpolation: 'cubic' }],
  ['Silu', [{ data: [-800, -3, 0, 800] }]],
  ['Gelu', [{ data: [-50, -3, 0, 50] }], { approximate: 'tanh' }, GPU],
  ['LayerNorm', [[2, 3, 4], null, [4]]],
  ['RmsNorm', [[3, 5], [5]], {}, GPU],
  ['GroupNorm', [[2, 4, 3], [4], [4]], { groups: 2 }],
  ['BatchNorm', [[2, 3, 2], [3], [3], [3], [3]]],
  ['Rope', [[2, 3, 4], [3, 2], [3, 2]], { interleaved: true }],
  ['ConvTranspose', [[1, 2, 3], [2, 2, 2], [2]], { dilations: [3], outputPaddings: [2] }],
  ['Attention', [[2, 4, 2, 3], [2, 3, 3], [1, 2, 3, 2], [2, 3]], { causal: true }, GPU],
  ['Attention', [[1, 3, 2], [1, 4, 2], [1, 4, 2], null, ints(2, [])], { causal: true, scale: 2 }],
  ['Attention', [[1, 2, 2], [1, 2, 2], [1, 2, 2], { data: [true, true, false, false], shape: [2, 2], dtype: 'bool' }]],
];

for (const [index, [name, given, config = {}, gpu]] of CALLS.entries()) {
  for (const device of gpu ? DEVICES : ['cpu']) {
    const title = `${name}Grad ${JSON.stringify(config)}, call ${index}, matches central differences on ${device}`;
    test.serial(title, (t) =>
      rt.scope(async (scope) => {
        const random = seeded(index + 1);
        const draw = (shape) => ({
          shape,
          data: Array.from({ length: sizeOf(shape) }, () => Math.fround(0.2 + random())),
        });
        const inputs = given.map((x) => (Array.isArray(x) ? draw(x) : x));
        const made = (all, options) =>
          all.map((x) =>
            x?.data === undefined
              ? x
              : scope.tensor(x.data, { ...options, shape: x.shape, ...(x.dtype && { dtype: x.dtype }) }),
          );
        const forward = (args) => scope.call(name, made(args, { dtype: 'float64' }), config);
        const [first, ...others] = forward(inputs);
        const weights = draw(first.shape);
        async function loss(i, k, step) {
          const [y] = forward(inputs.with(i, { ...inputs[i], data: inputs[i].data.with(k, inputs[i].data[k] + step) }));
          return (await y.read()).reduce((sum, value, at) => sum + value * weights.data[at], 0);
        }
        const [dtype, tolerance] = device === 'cpu' ? ['float64', 1e-6] : ['float32', 1e-4];
        const [dy, ...args] = made([weights, ...inputs], { dtype, device });
        const gradients = scope.call(rt.describe(name).gradient, [dy, ...others, ...args], config);
        for (const [i, input] of inputs.entries()) {
          for (const [k, found] of (await gradients[i].read()).entries()) {
            const moves = input.data && !input.dtype;
            const wanted = moves ? ((await loss(i, k, 1e-6)) - (await loss(i, k, -1e-6))) / 2e-6 : 0;
            const close = Math.abs(found - wanted) <= tolerance * (1 + Math.abs(wanted));
            t.true(close, `input ${i}, element ${k}: ${found}, not ${wanted}`);
          }
          if (input?.shape) t.deepEqual(gradients[i].shape, input.shape);
        }
      }),
    );
  }
}

const gradientsOf = (name, args, config) =>
  rt.scope((scope) => {
    const made = args.map((x) => (Array.isArray(x) ? scope.tensor(x) : x));
    return Promise.all(scope.call(`${name}Grad`, made, config).map((gradient) => gradient.toArray()));
  });

test.serial('a norm and a deviation of zero have a gradient of zero', async (t) => {
  t.deepEqual((await gradientsOf('Norm', [[1], [0, 0]], { keepDims: true }))[0].map(Math.abs), [0, 0]);
  t.deepEqual((await gradientsOf('Std', [[1], [3, 3]], { keepDims: true }))[0].map(Math.abs), [0, 0]);
});

test.serial("a running extreme's gradient goes to the first of equals", async (t) => {
  t.deepEqual(
    await gradientsOf('CumMin', [
      [1, 2, 4, 8],
      [5, 5, 3, 3],
    ]),
    [[3, 0, 12, 0]],
  );
});

test.serial('gradients of float16 are summed in float32', async (t) => {
  const [dy, x] = [Array(3000).fill(1), [7]].map((data) => rt.tensor(data, { dtype: 'float16' }));
  const indices = rt.zeros([3000], { dtype: 'int32' });
  t.deepEqual((await gradientsOf('Take', [dy, x, indices]))[0], [3000]);
  t.deepEqual((await gradientsOf('TakeAlongAxis', [dy, x, indices]))[0], [3000]);
  t.deepEqual((await gradientsOf('Add', [dy, dy, x]))[1], [3000]);
});

test.serial('a sparse factor is a constant', async (t) => {
  const a = rt.sparse({ format: 'csr', shape: [2, 3], indptr: [0, 1, 3], indices: [2, 0, 1], values: [1, 2, 3] });
  t.deepEqual(await gradientsOf('MatMul', [[10, 100], a, [1, 1, 1]]), [[], [200, 300, 10]]);
});

test.serial(
  "a plug-in's own MatMulGrad, and its own kernel for Exp, leave the built-ins' gradients alone",
  async (t) => {
    const own = defineFunction({
      name: 'MatMulGrad',
      inputs: ['p'],
      outputs: ['q'],
      infer: ([p]) => [p],
      examples: [{ inputs: [[1]], outputs: [[1]] }],
    });
    const running = (code) => ({ calc: (inputs, outputs, { calc }) => calc('Map', inputs, outputs, { code }) });
    const kernels = [
      kernel(own, 'any', running('(p) => p')),
      kernel('Exp', 'any', running('(x) => fromBits(toBits(exp(x)))')),
    ];
    const plugin = definePlugin({ name: 'own', functions: [own], kernels });
    rt.use(plugin);
    t.teardown(() => rt.unuse(plugin));
    t.like(await checkFunction(rt, own, { effort: 'quick', devices: ['cpu'] }), { ok: true });
    t.deepEqual(await gradientsOf('Dot', [[2], [[3, 4]], [5, 6]]), [[[10, 12]], [6, 8]]);
    t.deepEqual(await gradientsOf('Exp', [[3], [0]]), [[3]]);
  },
);
