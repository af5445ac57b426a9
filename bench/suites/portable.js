import { input } from '../harness/inputs.js';
import { crossEntropy, crossEntropyGradient, poolGradient } from '../jobs/gradients.js';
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

/** Each case is a name, a job, the kernel by hand on each device that has one, and the best portable kernel. */
function casesOf(setting) {
  const { planes, digits, rows, stack, tokens } = SIZES[setting.scale];
  const layers = { cpu: 'wasm', gpu: 'wgsl' };
  const pools = setting.device === 'gpu' ? 'tiles' : 'portable';
  const [vector, dense, , sampled] = sparse.jobs(setting);
  const [image, passes] = [input(stack), { cpu: 'wasm-passes', gpu: 'wgsl-passes' }];
  const counts = input(stack, { dtype: 'uint16' });
  const vocabulary = setting.scale === 'smoke' ? 500 : 50_257;
  return [
    ['softmax', softmax(rows, 1000), layers, 'tiles'],
    ['softmax-short', softmax(64 * rows, 10), layers, 'tiles'],
    ['softmax-long', softmax(rows / 64, vocabulary), { cpu: 'wasm' }, 'tiles'],
    ['loss', crossEntropy(rows, 1000), { gpu: 'wgsl' }, 'tiles'],
    ['loss-long', crossEntropy(rows / 64, vocabulary), { gpu: 'wgsl' }, 'tiles'],
    ['loss-gradient', crossEntropyGradient(rows, 1000), { gpu: 'wgsl' }, 'tiles'],
    ['loss-gradient-small', crossEntropyGradient(128, 10), { gpu: 'wgsl' }, 'tiles'],
    ['max-pool-2', pool('MaxPool', planes, 2), { cpu: 'wasm' }, pools],
    ['max-pool-3', pool('MaxPool', planes, 3), { cpu: 'wasm' }, pools],
    ['average-pool-2', pool('AveragePool', digits, 2), layers, pools],
    ['average-pool-3', pool('AveragePool', planes, 3), layers, pools],
    ['max-pool-gradient-2', poolGradient('MaxPool', digits, 2), layers, pools],
    ['max-pool-gradient-3', poolGradient('MaxPool', planes, 3), layers, pools],
    ['average-pool-gradient-3', poolGradient('AveragePool', planes, 3), layers, pools],
    ['take', embedding(tokens, vocabulary)[0], { cpu: 'rows' }, 'portable'],
    ['take-few', embedding(64, vocabulary)[0], { cpu: 'rows' }, 'portable'],
    ['sparse-vector', vector, { cpu: 'wasm-sparse', gpu: 'wgsl-sparse' }, 'sparse'],
    ['sparse-dense', dense, { cpu: 'wasm-sparse' }, 'sparse'],
    ['sampled', sampled, { cpu: 'wasm-sparse' }, 'tiles'],
    ['histogram', histogram(image), { cpu: 'one-pass' }, 'tiles'],
    ['histogram-plane', histogram(input(stack.slice(1))), { cpu: 'one-pass' }, 'tiles'],
    ['statistics', statistics(stack.with(0, stack[0] / 4)), { cpu: 'one-pass', gpu: 'wgsl-atomics' }, 'tiles'],
    ['gaussian', filter('', image, 'GaussianBlur', { sigma: 2 }), passes, 'portable'],
    ['sobel', filter('', image, 'Sobel', { axis: 2 }), passes, 'portable'],
    ['minimum', filter('', counts, 'MinimumFilter', { radius: 3 }), { cpu: passes.cpu }, 'portable'],
    ['laplace', filter('', image, 'Laplace', {}), { cpu: 'wasm-stencil' }, 'portable'],
    ['median', filter('', image, 'MedianFilter', { radius: [0, 1, 1] }), { cpu: 'wasm-median' }, 'portable'],
  ];
}

export default {
  title: 'Kernels by hand beside their portable forms',
  jobs: (setting) =>
    casesOf(setting).flatMap(([name, job, { [setting.device]: byHand }, portable]) => {
      if (!byHand) return [];
      const versus = `${name}-${byHand}`;
      return [
        { name: versus, ...pinned(job, byHand) },
        { name: `${name}-${portable}`, ...pinned(job, portable), versus },
      ];
    }),
};
