import { existsSync, readFileSync } from 'node:fs';
import { versionOf } from '../harness/install.js';
import { modelOf } from './onnx-model.js';
import { provideWebGpu } from './webgpu.js';

const wasmFile = (build) => new URL(`node_modules/onnxruntime-web/dist/ort-wasm-simd-${build}.wasm`, import.meta.url);

/** ONNX Runtime: Web on wasm or WebGPU, or the native addon. A model of one node has its output reused. */
export async function open({ name, device, threads }) {
  const gpu = device === 'gpu' && (await provideWebGpu());
  const native = name === 'ort-native';
  const pack = native ? 'onnxruntime-node' : 'onnxruntime-web';
  const binary = wasmFile(gpu ? 'threaded.asyncify' : 'threaded');
  if (native ? !versionOf(pack) : !existsSync(binary)) return { absent: 'it is not installed for this device' };
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const { InferenceSession, Tensor, env } = await import(gpu ? `${pack}/webgpu` : pack);
  env.logLevel = 'error';
  if (gpu) env.wasm.wasmBinary = readFileSync(binary);
  if (!native) env.wasm.numThreads = gpu ? 1 : threads;

  function tensorOf(values, dims) {
    if (!gpu) return new Tensor('float32', values, dims);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST | GPUBufferUsage.COPY_SRC;
    const buffer = gpu.device.createBuffer({ size: Math.ceil(values.byteLength / 16) * 16, usage });
    gpu.device.queue.writeBuffer(buffer, 0, values);
    return Tensor.fromGpuBuffer(buffer, { dataType: 'float32', dims });
  }

  const options = {
    executionProviders: [native ? 'cpu' : gpu ? 'webgpu' : 'wasm'],
    logSeverityLevel: 3,
    ...(native && { intraOpNumThreads: threads }),
    ...(gpu && { preferredOutputLocation: 'gpu-buffer' }),
  };

  /** A whole model, as ../onnx/workloads.js drives one. */
  async function load(bytes) {
    const session = await InferenceSession.create(bytes, options);
    return {
      tensor: (values, shape) => new Tensor(values, shape),
      run: (feeds) => session.run(feeds),
      read: (tensor) => tensor.getData(),
    };
  }

  async function prepare({ run: node }, data, job) {
    if (node.workload) {
      const session = await load(node.workload.bytes());
      const run = () => node.workload.step(session, data);
      return { run, read: async () => node.workload.checked(await run()) };
    }
    const shapes = job.inputs.map(({ shape }) => shape);
    const session = await InferenceSession.create(modelOf(node, shapes), options);
    const feeds = Object.fromEntries(data.map((values, i) => [`x${i}`, tensorOf(values, shapes[i])]));
    let y;
    return {
      run: () => session.run(feeds, { y }),
      sync: gpu ? () => gpu.idle() : undefined,
      // Reading a GPU tensor moves it to the host, so the output that the timed calls reuse is another call's.
      async read() {
        ({ y } = await session.run(feeds));
        return (await session.run(feeds)).y.getData();
      },
    };
  }
  return { version: versionOf(pack), prepare, load };
}
