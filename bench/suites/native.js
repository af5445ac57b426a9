// The kernels of opyard/native. To compare like with like, set OPYARD_BLAS to the OpenBLAS that NumPy is linked to.
import { lazily } from '../harness/check.js';
import { dataOf, input } from '../harness/inputs.js';
import { matMul } from '../jobs/arrays.js';
import { convolutions } from '../jobs/convolution.js';
import linalg from './linalg.js';
import models from './models.js';

const SIZES = {
  cpu: { product: 1024, images: [4, 64, 56], system: 1000, iterated: 500, turn: 512 },
  smoke: { product: 96, images: [1, 32, 24], system: 70, iterated: 40, turn: 96 },
};

const SCIPY = "__import__('scipy.linalg').linalg";

const doubles = (shape, change) => {
  const plain = input(shape, { dtype: 'float64' });
  return change ? { ...plain, data: () => change(dataOf(plain, 0)) } : plain;
};
const times = (rt, ...factors) => factors.reduce((a, b) => rt.call('MatMul', [a, b])[0]);

/** A decomposition, whose factors must multiply back to the matrix. */
const decomposition = (fn, a, product, python, pythonProduct) => ({
  name: fn.toLowerCase(),
  inputs: [a],
  expected: (entries) => entries,
  tolerance: 1e-9,
  opyard: { run: (rt, x) => rt.call(fn, [x]), after: product },
  numpy: { run: python, after: pythonProduct },
});

/** A system, whose solution must multiply back to its right-hand sides. */
const system = (name, fn, a, python) => ({
  name,
  inputs: [a, doubles([a.shape[0], 100])],
  expected: (_, b) => b,
  tolerance: 1e-6,
  opyard: { run: (rt, ...inputs) => rt.call(fn, inputs), after: (rt, [x], matrix) => times(rt, matrix, x) },
  numpy: { run: python, after: 'a @ result' },
});

function linearAlgebra({ system: n, iterated: m }) {
  const symmetric = doubles([m, m], (a) => a.map((value, at) => value + a[(at % m) * m + Math.floor(at / m)]));
  const triangle = doubles([n, n], (a) => a.map((value, at) => (at % (n + 1) ? (at % n > at / n) * value : n)));
  const weighted = (rt, left, weights, right) => times(rt, left.multiply(weights), right);
  const inTurn = (rt, factors) => times(rt, ...factors);
  return [
    decomposition('Lu', doubles([n, n]), inTurn, `${SCIPY}.lu(a)`, 'result[0] @ result[1] @ result[2]'),
    system('solve-triangular', 'SolveTriangular', triangle, `${SCIPY}.solve_triangular(a, b)`),
    decomposition('Qr', doubles([m, m]), inTurn, 'np.linalg.qr(a)', 'result[0] @ result[1]'),
    decomposition(
      'Svd',
      doubles([m, m]),
      (rt, factors) => weighted(rt, ...factors),
      'np.linalg.svd(a)',
      'result[0] * result[1] @ result[2]',
    ),
    decomposition(
      'Eigh',
      symmetric,
      (rt, [values, vectors]) => weighted(rt, vectors, values, vectors.T),
      'np.linalg.eigh(a)',
      'result[1] * result[0] @ result[1].T',
    ),
    system('lstsq', 'Lstsq', doubles([m, m]), 'np.linalg.lstsq(a, b)[0]'),
  ];
}

/**
 * A product on the library's threads and a Map on the runtime's: each alone, and then by turns. The turns take longer
 * than the two together if either's idle threads keep the cores from the other's.
 */
function turns(n) {
  const { inputs, expected, tolerance } = matMul(n, n, n);
  const bend = (rt, x) => rt.call('Map', [x], { code: '(x) => sin(x) + cos(x)' })[0];
  const bent = (values) => lazily(n * n, (i) => Math.sin(values.at(i)) + Math.cos(values.at(i)));
  return [
    { name: 'turns-product', expected, opyard: times },
    { name: 'turns-map', expected: bent, opyard: bend },
    {
      name: 'turns-both',
      expected: (a, b) => bent(expected(a, b)),
      opyard: (rt, a, b) => rt.tidy(() => bend(rt, times(rt, a, b))),
    },
  ].map((job) => ({ ...job, inputs, tolerance }));
}

export default {
  title: "opyard/native, on the system's BLAS and LAPACK",
  jobs({ device, scale }) {
    if (device !== 'cpu') return [];
    const sizes = SIZES[scale] ?? SIZES.cpu;
    const [side, [batch, channels, pixels]] = [sizes.product, sizes.images];
    const { inputs, size, flops, expected, tolerance, opyard, numpy } = matMul(side, side, side);
    const { forward, gradInput, gradFilter } = convolutions({ batch, channels, side: pixels, taps: 3 });
    const prompt = models.jobs({ device, scale }).filter(({ name }) => /^gpt2-prompt-(called|fused)$/.test(name));
    const systems = linalg.jobs({ device, scale }).filter(({ name }) => name.endsWith('-large'));
    const within = (ofNative, jobs) => jobs.map((job) => ({ ...job, target: { ofNative } }));
    return [
      ...within(1.3, [
        { name: 'matmul', inputs, size, flops, expected, tolerance, opyard, numpy },
        ...systems.map((job) => ({ ...job, name: job.name.replace('-large', '') })),
        ...linearAlgebra(sizes),
      ]),
      ...within(1.5, [{ ...forward, name: 'conv3x3', tfjs: undefined }]),
      { ...gradInput, name: 'conv3x3-grad-input', torchCpu: gradInput.torch },
      { ...gradFilter, name: 'conv3x3-grad-filter', torchCpu: gradFilter.torch },
      ...within(
        1.3,
        prompt.map((job) => ({ ...job, torchCpu: prompt[0].torchCpu })),
      ),
      ...turns(sizes.turn),
    ].map((job) => ({ ...job, native: true }));
  },
};
