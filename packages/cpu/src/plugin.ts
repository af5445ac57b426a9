import { definePlugin, primitiveKernels, teamKernels, type Plugin } from '@opyard/core';
import { CpuDevice } from './device.js';
import { loopBackend } from './loops/backend.js';

/** The wasm kernels of the primitives, which give the CPU every portable kernel. */
export const cpuPrimitives = [primitiveKernels, teamKernels].flatMap((kernelsOf) =>
  kernelsOf('cpu', 'wasm', (device) => loopBackend(device as CpuDevice)),
);

/** A plug-in that brings a runtime its CPU device, and no kernels. */
export function cpuDevicePlugin(threads?: number): Plugin {
  return definePlugin({ name: 'opyard/cpu-device', devices: { cpu: () => new CpuDevice(threads) } });
}
