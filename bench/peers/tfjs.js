import { versionOf } from '../harness/install.js';
import { provideWebGpu } from './webgpu.js';

/** TensorFlow.js on its wasm (XNNPACK) or WebGPU backend. */
export async function open({ device }) {
  const gpu = device === 'gpu' && (await provideWebGpu());
  const backend = gpu ? 'webgpu' : 'wasm';
  if (!versionOf(`@tensorflow/tfjs-backend-${backend}`)) return { absent: `its ${backend} backend is not installed` };
  const tf = await import('@tensorflow/tfjs-core');
  await import(`@tensorflow/tfjs-backend-${backend}`);
  tf.enableProdMode();
  if (!(await tf.setBackend(backend))) throw new Error(`The ${backend} backend did not start.`);
  // Otherwise small calls are computed on the host.
  if (gpu) tf.env().set('WEBGPU_CPU_FORWARD', false);

  function sync() {
    tf.backend().ensureCommandEncoderReady();
    tf.backend().endComputePassEncoder();
    tf.backend().submitQueue();
    return gpu.idle();
  }

  function prepare({ before, run, after }, data, job) {
    const inputs = data.map((values, i) => tf.tensor(values, job.inputs[i].shape));
    const call = run.bind(null, tf, ...(before ? before(tf, ...inputs) : inputs));
    return {
      run: () => tf.dispose(call()),
      sync: gpu ? sync : undefined,
      read: () => (after ? after(tf, call()) : call()).data(),
    };
  }
  return { version: versionOf('@tensorflow/tfjs-core'), prepare };
}
