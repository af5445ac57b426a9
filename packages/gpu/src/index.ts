// The GPU device. Built-in kernels use only what `opyard/gpu` gives to plug-ins.
export * from './api.js';

// For putting a runtime together.
export { gpuDevicePlugin, gpuPrimitives } from './plugin.js';

// For `opyard explain`.
export { dispatchesOf } from './interchange.js';

// Leads a user's compiler to what this device adds to a kernel's context.
export type { GpuDevice } from './device.js';
