const folders = (...names) => names.map((name) => `packages/tests/${name}/**/*.test.js`);
const files = (...names) => names.map((name) => `packages/tests/${name}.test.js`);
const except = (patterns) => [...folders('*'), ...patterns.map((pattern) => `!${pattern}`)];

// These need a package registry, Chromium and git's history, which a GPU host may lack.
const release = folders('package', 'browser', 'released');
// These repeat other tests, on devices with the least that WebGPU promises.
const portability = folders('portability');
// These need OpenBLAS.
const native = folders('native');

// These need Valkey, SeaweedFS and zarr-python, which are fetched here, once for all the files.
const services = folders('services');
if (process.env.OPYARD_SUITE === 'services') (await import('./scripts/services.js')).programs();
// ONNX's own tests, which are fetched from conda-forge, and its pretrained models.
const onnx = folders('onnx-nodes');

// These take minutes: every built-in and example through checkFunction, the largest tensors, and the soak tests and fuzzers.
const thorough = [...files('authors/built-ins*', 'tiles/examples', 'gpu/limits'), ...folders('load')];

const SUITES = {
  default: except([...release, ...portability, ...native, ...onnx, ...thorough, ...services]),
  thorough,
  onnx,
  // What depends most on the adapter, for a second one: all of it would take SwiftShader nine minutes.
  adapter: [
    ...folders('conformance', 'properties', 'sparse'),
    ...files('gpu/device', 'gpu/dispatch', 'gpu/floats', 'gpu/loops', 'gpu/products', 'scenarios/scenarios'),
    ...files('api/kernels', 'arrays/order', 'images/histograms', 'images/labels', 'numerics/accuracy'),
  ],
  // What depends most on the engine, for a second release of Node: relaxed SIMD, threads, memory and its own codecs.
  cpu: [
    ...folders('conformance', 'cpu', 'numerics', 'properties', 'fourier', 'network', 'platforms', 'io'),
    ...files('linalg/elimination', 'api/tensors', 'api/runtimes', 'chunked/jobs'),
  ],
  portability,
  native,
  release,
  services,
};

export default {
  files: SUITES[process.env.OPYARD_SUITE ?? 'default'],
  // Ava terminates its threads, and Dawn may then abort the process.
  workerThreads: false,
  // Most of the tests' time goes to compiling shaders that run once, so lavapipe is spared LLVM's optimisations.
  environmentVariables: { GALLIVM_PERF: process.env.GALLIVM_PERF ?? 'nopt' },
  concurrency: 2,
  timeout: '5m',
};
