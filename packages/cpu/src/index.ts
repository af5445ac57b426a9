// The CPU device. Built-in kernels use only what `opyard/cpu` gives to plug-ins.
export * from './api.js';

// For putting a runtime together.
export { cpuDevicePlugin, cpuPrimitives } from './plugin.js';
