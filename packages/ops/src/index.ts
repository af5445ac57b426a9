export type { BuiltIns } from './catalogue.js';
export * from './handles.js';
export { primitiveKernels } from './primitives/device-kernels.js';
