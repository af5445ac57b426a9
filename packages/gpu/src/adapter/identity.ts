const adapterInfos = new WeakMap<GPUDevice, GPUAdapterInfo | undefined>();

/** Keeps what an adapter says of itself: a device's own copy lacks the experimental parts. */
export function rememberAdapter(device: GPUDevice, adapter: GPUAdapter): void {
  adapterInfos.set(device, adapter.info);
}

/** What is known of a device's adapter. In Chrome a device has no `adapterInfo` before 132, so it may be nothing. */
export function adapterInfoOf(device: GPUDevice): Partial<GPUAdapterInfo> {
  return adapterInfos.get(device) ?? device.adapterInfo ?? {};
}

/** The adapter's name, and whether it computes on the CPU. */
export function identityOf(gpu: GPUDevice): { name: string; software: boolean } {
  const { vendor = '', architecture = '', device = '', description = '', isFallbackAdapter } = adapterInfoOf(gpu);
  const name = device.replace(/-$/, '') || description || `${vendor} ${architecture}`.trim() || 'WebGPU adapter';
  const software =
    isFallbackAdapter || /llvmpipe|swiftshader|software|warp/i.test(`${name} ${description} ${architecture}`);
  return { name, software };
}
