import { definePlugin, type Plugin } from '@opyard/core';
import { primitiveKernels } from '@opyard/ops';
import { CpuDevice } from './device.js';
import { tunedKernels } from './kernels/index.js';
import { loopBackend } from './loops/backend.js';
import { mlMatrixKernels } from './matrix/kernels.js';

export { CpuMatrix } from './matrix/cpu-matrix.js';
export { fromMatrix, toMatrix } from './matrix/interchange.js';

/** The CPU device and its kernels. */
export function cpuPlugin(threads?: number): Plugin {
  return definePlugin({
    name: 'opyard/cpu',
    devices: { cpu: () => new CpuDevice(threads) },
    kernels: [
      ...primitiveKernels('cpu', 'wasm', (device) => loopBackend(device as CpuDevice)),
      ...tunedKernels,
      ...mlMatrixKernels,
    ],
  });
}
