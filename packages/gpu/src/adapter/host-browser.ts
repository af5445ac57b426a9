/** The browser's WebGPU. Its experimental features are the browser's to switch on. */
export async function openWebGpu(_experimental: boolean): Promise<GPU> {
  if (!globalThis.navigator?.gpu) throw new Error('This browser has no WebGPU, or the page is not a secure context.');
  return navigator.gpu;
}

/** Requests a device. A browser needs no help to end a worker that uses it. */
export function openDevice(_gpu: GPU, adapter: GPUAdapter, descriptor: GPUDeviceDescriptor): Promise<GPUDevice> {
  return adapter.requestDevice(descriptor);
}
