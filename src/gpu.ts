export { GpuMatrix, fromGpuBuffer, gpuDeviceOf, reacquireGpu, toGpuBuffer, wgslOf } from '@opyard/gpu';
export type { DispatchOptions, GpuOptions, GpuTraits, Uniform } from '@opyard/gpu';
