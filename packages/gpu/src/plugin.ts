import { OpyardError, definePlugin, primitiveKernels, teamKernels, type Plugin, type Runtime } from '@opyard/core';
import { loadDevice } from '#load-device';
import { requestDevice, type GpuOptions } from './adapter/acquire.js';
import { checkMaxWork } from './commands/budget.js';
import type { GpuDevice } from './device.js';

/** The WGSL kernels of the primitives, which give a GPU every portable kernel. */
export const gpuPrimitives = [primitiveKernels, teamKernels].flatMap((kernelsOf) =>
  kernelsOf('gpu', 'wgsl', (device) => (device as GpuDevice).loops()),
);

/** For each device, the plug-in that brought it and what it was asked for with. */
const origins = new WeakMap<object, { plugin: Plugin; options: GpuOptions }>();

/** A plug-in that brings one runtime its GPU device, and no kernels. With no adapter it rejects with NO_DEVICE. */
export async function gpuDevicePlugin({ ...options }: GpuOptions = {}): Promise<Plugin> {
  if (options.device !== undefined && typeof options.device?.createComputePipeline !== 'function') {
    throw new OpyardError('BAD_CONFIG', "'gpu.device' must be a GPUDevice, from adapter.requestDevice().");
  }
  checkMaxWork(options.maxWork);
  const gpu = options.device ?? (await requestDevice(options));
  const { GpuDevice } = await loadDevice();
  const device = new GpuDevice(gpu, options.device !== undefined, options.maxWork);
  const plugin = definePlugin({ name: 'opyard/gpu-device', devices: { gpu: () => device } });
  origins.set(device, { plugin, options });
  return plugin;
}

/** Gives a runtime a new GPU device, as after DEVICE_LOST. Tensors on the former one count as disposed. */
export async function reacquireGpu(rt: Runtime, options?: GpuOptions): Promise<void> {
  const former = rt.devices.some(({ type }) => type === 'gpu') ? origins.get(rt.device('gpu')) : undefined;
  const plugin = await gpuDevicePlugin(options ?? { ...former?.options, device: undefined });
  if (former) rt.unuse(former.plugin);
  rt.use(plugin);
}
