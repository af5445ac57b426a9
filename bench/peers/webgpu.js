import { availableParallelism } from 'node:os';

function intercept(prototype, name, wrapper) {
  const original = prototype[name];
  prototype[name] = function (...args) {
    return wrapper(original.bind(this), ...args);
  };
}

/** Gives a peer the WebGPU globals of a browser. The result holds the device that the peer opens. */
export async function provideWebGpu() {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  const navigator = { gpu: create([]), userAgent: 'node', hardwareConcurrency: availableParallelism() };
  Object.defineProperty(globalThis, 'navigator', { value: navigator, configurable: true });

  // Dawn for Node crashes on a view of shared memory, which ONNX Runtime hands it.
  intercept(GPUQueue.prototype, 'writeBuffer', (write, buffer, offset, data, ...rest) =>
    write(buffer, offset, data.buffer instanceof SharedArrayBuffer ? data.slice() : data, ...rest),
  );

  let failure;
  const gpu = {
    /** Waits for submitted work. Work that the device refused would look fast, so that throws. */
    async idle() {
      await gpu.device.queue.onSubmittedWorkDone();
      if (failure) throw new Error(failure);
    },
  };
  intercept(GPUAdapter.prototype, 'requestDevice', async (request, options) => {
    gpu.device = await request(options);
    gpu.device.addEventListener('uncapturederror', ({ error }) => (failure ??= error.message));
    return gpu.device;
  });
  return gpu;
}
