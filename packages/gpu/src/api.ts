// What `opyard/gpu` exports.

// The device, and sharing it and its buffers with an application.
export type { GpuOptions } from './adapter/acquire.js';
export { fromGpuBuffer, gpuDeviceOf, toGpuBuffer } from './interchange.js';
export { GpuMatrix } from './matrix.js';
export { reacquireGpu } from './plugin.js';

// Choosing and planning a dispatch.
export type { GpuTraits, MatrixUnits } from './adapter/traits.js';
export { BYTE_WORK } from './commands/budget.js';
export type { Workgroups } from './commands/pieces.js';
export type { DispatchOptions, Uniform } from './dispatch.js';
export { fitsBindings, wordUniforms, type Launch } from './launch.js';

// Writing its WGSL, and reading it.
export { standInDevice } from './adapter/stand-in.js';
export { wgslOf } from './interchange.js';
export { epilogueCode, type EpilogueCode } from './wgsl/epilogue.js';
export { GROUP, perThread, threadLaunch } from './wgsl/per-thread.js';
export { indented, listed, times } from './wgsl/text.js';
