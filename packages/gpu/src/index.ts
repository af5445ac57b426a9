export type { GpuOptions } from './adapter/acquire.js';
export type { GpuTraits } from './adapter/traits.js';
export type { DispatchOptions, Uniform } from './dispatch.js';
export { fromGpuBuffer, gpuDeviceOf, toGpuBuffer, wgslOf } from './interchange.js';
export { GpuMatrix } from './matrix.js';
export { gpuDevicePlugin, gpuPrimitives, reacquireGpu } from './plugin.js';
