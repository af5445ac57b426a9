const PRECISE_TIMESTAMPS = 'disable-dawn-features=timestamp_quantization';
const EXPERIMENTAL = 'enable-dawn-features=allow_unsafe_apis,vulkan_enable_f16_on_nvidia,use_vulkan_memory_model';

/** Dawn crashes once an instance that is in use is collected, so each is kept for the life of the process. */
const instances = new Map<boolean, GPU>();

/** Dawn, through the optional `webgpu` package. */
export async function openWebGpu(experimental: boolean): Promise<GPU> {
  const { create } = await import('webgpu').catch((error: Error) => {
    throw new Error(`The 'webgpu' package did not load on this platform: ${error.message.split('\n')[0]}`);
  });
  if (!instances.has(experimental)) {
    instances.set(experimental, create([PRECISE_TIMESTAMPS, ...(experimental ? [EXPERIMENTAL] : [])]));
  }
  return instances.get(experimental)!;
}
