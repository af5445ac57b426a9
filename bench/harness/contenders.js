const BOTH = ['cpu', 'gpu'];

/** A peer with no adapter of its own: a job gets the module and the inputs' typed arrays. */
function library(label, key, module) {
  return { label, role: 'peer', key, adapter: '../peers/plain.js', devices: ['cpu'], installed: true, module };
}

/**
 * Everything that can be timed. A job enters a contender by having its `key`. opyard's ratio is to the best 'peer':
 * what a JavaScript program could use instead, SciPy for images and Dask for Zarr. A 'reference' is native code, shown for scale.
 * Each job gets a fresh process, since leftovers slow some peers by half, unless the contender `sharesProcess`.
 */
export const CONTENDERS = {
  opyard: {
    label: 'opyard',
    role: 'subject',
    key: 'opyard',
    adapter: './opyard.js',
    devices: BOTH,
    sharesProcess: true,
  },
  js: { label: 'JavaScript', role: 'peer', key: 'js', adapter: '../peers/plain.js', devices: BOTH },
  'ml-matrix': {
    label: 'ml-matrix',
    role: 'peer',
    key: 'mlMatrix',
    adapter: '../peers/ml-matrix.js',
    devices: ['cpu'],
  },
  tfjs: {
    label: 'TensorFlow.js',
    role: 'peer',
    key: 'tfjs',
    adapter: '../peers/tfjs.js',
    devices: BOTH,
    installed: true,
  },
  'jax-js': {
    label: 'jax-js',
    role: 'peer',
    key: 'jax',
    adapter: '../peers/jax-js.js',
    devices: BOTH,
    installed: true,
  },
  'ort-web': {
    label: 'ORT Web',
    role: 'peer',
    key: 'onnx',
    adapter: '../peers/onnx-runtime.js',
    devices: BOTH,
    installed: true,
    // V8 takes gigabytes to optimise the WebGPU build, whose wasm only drives the GPU.
    execArgv: { gpu: ['--liftoff-only'] },
  },
  pffft: library('PFFFT', 'pffft', '@echogarden/pffft-wasm/simd'),
  webfft: library('WebFFT', 'webfft', 'webfft'),
  'fft-js': library('fft.js', 'fftJs', 'fft.js'),
  scipy: {
    label: 'SciPy',
    role: 'peer',
    key: 'scipy',
    adapter: '../peers/python.js',
    devices: ['cpu'],
    sharesProcess: true,
  },
  dask: {
    label: 'Dask',
    role: 'peer',
    key: 'dask',
    adapter: '../peers/python.js',
    devices: ['cpu'],
    sharesProcess: true,
  },
  'ort-native': {
    label: 'ORT native',
    role: 'reference',
    key: 'onnx',
    adapter: '../peers/onnx-runtime.js',
    devices: ['cpu'],
    installed: true,
  },
  numpy: {
    label: 'NumPy',
    role: 'reference',
    key: 'numpy',
    adapter: '../peers/python.js',
    devices: ['cpu'],
    sharesProcess: true,
  },
  torch: {
    label: 'PyTorch CUDA',
    role: 'reference',
    key: 'torch',
    adapter: '../peers/python.js',
    devices: ['gpu'],
    sharesProcess: true,
  },
  'torch-cpu': {
    label: 'PyTorch',
    role: 'reference',
    key: 'torchCpu',
    adapter: '../peers/python.js',
    devices: ['cpu'],
    sharesProcess: true,
  },
};
