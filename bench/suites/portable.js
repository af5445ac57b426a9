import { input } from '../harness/inputs.js';
import { crossEntropy, crossEntropyGradient, poolGradient, softmaxGradient } from '../jobs/gradients.js';
import { embedding } from './arrays.js';
import { filter, histogram, statistics } from './images.js';
import { pool, softmax } from './layers.js';
import sparse from './sparse.js';

const SIZES = {
  gpu: { planes: [128, 64, 56, 56], digits: [2048, 8, 24, 24], rows: 16_384, stack: [64, 512, 512], tokens: 65_536 },
  cpu: { planes: [8, 64, 56, 56], digits: [256, 8, 24, 24], rows: 1024, stack: [16, 512, 512], tokens: 8192 },
  smoke: { planes: [2, 3, 9, 9], digits: [2, 2, 6, 6], rows: 64, stack: [4, 16, 128], tokens: 100 },
};

/** The job with one kernel pinned, and no other contender. */
function pinned({ inputs, size, expected, tolerance, opyard }, kernel) {
  const run = opyard.run ?? opyard;
  const pinning = (rt) => ({ call: (name, args, config) => rt.call(name, args, config, { kernel }) });
  const own = { ...opyard, run: (rt, ...args) => run(pinning(rt), ...args) };
  return { inputs, size, expected, tolerance, seconds: 0.3, opyard: own };
}

/** Each case is a name, a job, the kernel by hand on each device that has one, and the portable kernels. */
function casesOf(setting) {
  const { planes, digits, rows, stack, tokens } = SIZES[setting.scale];
  const [layers, both] = [{ cpu: 'wasm', gpu: 'wgsl' }, ['tiles', 'portable']];
  const [vector, dense, , sampled] = sparse.jobs(setting);
  const bySparse = { cpu: 'wasm-sparse', gpu: 'wgsl-sparse' };
  const [image, passes] = [input(stack), { cpu: 'wasm-passes', gpu: 'wgsl-passes' }];
  const [counters, tiles] = [{ cpu: 'one-pass', gpu: 'wgsl-local-bins' }, ['tiles']];
  const totals = { cpu: 'one-pass', gpu: 'wgsl-atomics' };
  const vocabulary = setting.scale === 'smoke' ? 500 : 50_257;
  return [
    ['softmax', softmax(rows, 1000), layers, tiles],
    ['softmax-short', softmax(64 * rows, 10), layers, tiles],
    ['softmax-long', softmax(rows / 64, vocabulary), layers, both],
    ['softmax-gradient', softmaxGradient(rows, 1000), {}, ['portable', 'tiles']],
    ['loss', crossEntropy(rows, 1000), { gpu: 'wgsl' }, both],
    ['loss-gradient', crossEntropyGradient(rows, 1000), { gpu: 'wgsl' }, tiles],
    ['loss-gradient-small', crossEntropyGradient(128, 10), { gpu: 'wgsl' }, tiles],
    ['max-pool-2', pool('MaxPool', planes, 2), layers, both],
    ['max-pool-3', pool('MaxPool', planes, 3), layers, both],
    ['average-pool-2', pool('AveragePool', digits, 2), layers, both],
    ['max-pool-gradient-2', poolGradient('MaxPool', digits, 2), layers, both],
    ['max-pool-gradient-3', poolGradient('MaxPool', planes, 3), layers, both],
    ['average-pool-gradient-3', poolGradient('AveragePool', planes, 3), layers, both],
    ['take', embedding(tokens, vocabulary)[0], { cpu: 'rows', gpu: 'rows' }, both],
    ['take-few', embedding(64, vocabulary)[0], { cpu: 'rows', gpu: 'rows' }, tiles],
    ['sparse-vector', vector, bySparse, ['sparse-tiles', 'sparse']],
    ['sparse-dense', dense, { cpu: 'wasm-sparse' }, ['sparse', 'sparse-tiles']],
    ['sampled', sampled, bySparse, both],
    ['histogram', histogram(image), counters, tiles],
    ['histogram-plane', histogram(input(stack.slice(1))), counters, tiles],
    ['statistics', statistics(stack.with(0, stack[0] / 4)), totals, tiles],
    ['gaussian', filter('', image, 'GaussianBlur', { sigma: 2 }), passes, both],
    ['sobel', filter('', image, 'Sobel', { axis: 2 }), passes, both],
    [
      'minimum',
      filter('', input(stack, { dtype: 'uint16' }), 'MinimumFilter', { radius: 3 }),
      { cpu: passes.cpu },
      ['portable', 'tiles'],
    ],
    ['laplace', filter('', image, 'Laplace', {}), { cpu: 'wasm-stencil' }, ['portable', 'tiles']],
    ['median', filter('', image, 'MedianFilter', { radius: [0, 1, 1] }), { cpu: 'wasm-median' }, ['portable', 'tiles']],
  ];
}

export default {
  title: 'Kernels by hand beside their portable forms',
  jobs: (setting) =>
    casesOf(setting).flatMap(([name, job, byHand, portable]) => {
      const kernels = [byHand[setting.device] ?? [], portable].flat();
      const versus = `${name}-${kernels[0]}`;
      return kernels.map((kernel, i) => ({ name: `${name}-${kernel}`, ...pinned(job, kernel), ...(i && { versus }) }));
    }),
};
