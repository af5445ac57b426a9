import { versionOf } from '../harness/install.js';
import { provideWebGpu } from './webgpu.js';

/** jax-js on its wasm or WebGPU backend, with every job under `jit`. */
export async function open({ device }) {
  const gpu = device === 'gpu' && (await provideWebGpu());
  const backend = gpu ? 'webgpu' : 'wasm';
  const jax = await import('@jax-js/jax');
  await jax.init(backend);
  jax.defaultDevice(backend);

  function prepare({ run, after }, data, job) {
    const inputs = data.map((values, i) => jax.numpy.array(values, { shape: job.inputs[i].shape }));
    const compiled = jax.jit((...args) => run(jax, ...args));
    const call = () => compiled(...inputs.map((array) => array.ref));
    const inFlight = [];
    return {
      // Work is lazy until blockUntilReady submits it. On the GPU, calls overlap until the sync.
      run() {
        const result = call();
        const done = result.blockUntilReady().then(() => result.dispose());
        return gpu ? void inFlight.push(done) : done;
      },
      sync: gpu ? () => Promise.all(inFlight.splice(0)).then(() => gpu.idle()) : undefined,
      read: () => (after ? after(jax, call()) : call()).data(),
    };
  }
  return { version: versionOf('@jax-js/jax'), prepare };
}
