export type { GpuOptions } from './adapter/acquire.js';
export type { GpuTraits } from './adapter/traits.js';
export type { DispatchOptions, Uniform } from './dispatch.js';
export { fromGpuBuffer, gpuDeviceOf, toGpuBuffer, wgslOf } from './interchange.js';
export { GpuMatrix } from './matrix.js';
export { gpuDevicePlugin, gpuPrimitives, reacquireGpu } from './plugin.js';

export type { MatrixUnits } from './adapter/traits.js';
export { BYTE_WORK } from './commands/budget.js';
export type { Workgroups } from './commands/pieces.js';
export { GpuDevice } from './device.js';
export { wordUniforms, type Launch } from './launch.js';
export { GROUP, perThread, spread } from './wgsl/per-thread.js';
export { indented, listed, times } from './wgsl/text.js';
