import { definePlugin, type Plugin } from '@opyard/core';
import { primitiveKernels } from '@opyard/ops';
import { CpuDevice } from './device.js';
import { loopBackend } from './loops/backend.js';

export { CpuMatrix } from './matrix/cpu-matrix.js';
export { fromMatrix, toMatrix } from './matrix/interchange.js';
export { mlMatrixKernels } from './matrix/kernels.js';

/** The wasm kernels of the four primitives, which give the CPU every portable kernel. */
export const cpuPrimitives = primitiveKernels('cpu', 'wasm', (device) => loopBackend(device as CpuDevice));

/** A plug-in that brings a runtime its CPU device, and no kernels. */
export function cpuDevicePlugin(threads?: number): Plugin {
  return definePlugin({ name: 'opyard/cpu-device', devices: { cpu: () => new CpuDevice(threads) } });
}
