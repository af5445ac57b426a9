/** The browser's WebGPU. Its experimental features are the browser's to switch on. */
export async function openWebGpu(_experimental: boolean): Promise<GPU> {
  if (!globalThis.navigator?.gpu) throw new Error('This browser has no WebGPU, or the page is not a secure context.');
  return navigator.gpu;
}
