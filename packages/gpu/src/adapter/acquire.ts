import { OpyardError, messageOf } from '@opyard/core';
import { openDevice, openWebGpu } from '#host';
import { rememberAdapter } from './identity.js';

/** How a runtime gets its GPU. */
export interface GpuOptions {
  /** The application's own device. The runtime shares it, and never destroys it. */
  readonly device?: GPUDevice | undefined;
  /** Opts in to the adapter's matrix units, an experimental feature, for float16 products. Not for a shared device. */
  readonly subgroupMatrices?: boolean | undefined;
  /** The most operations in one submission, so that the system never resets the GPU. It changes no result. */
  readonly maxWork?: number | undefined;
}

/** The feature that gives shaders the adapter's matrix units. */
export const SUBGROUP_MATRICES = 'chromium-experimental-subgroup-matrix';
const FEATURES = ['timestamp-query', 'subgroups', 'shader-f16'];
/** The limits that matter to kernels. Their defaults are far below what adapters can do. */
export const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
  'maxComputeWorkgroupsPerDimension',
] as const;

/** A device on the fastest adapter, with that adapter's own limits. */
export async function requestDevice({ subgroupMatrices = false }: GpuOptions): Promise<GPUDevice> {
  try {
    const gpu = await openWebGpu(subgroupMatrices);
    const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
    if (!adapter) throw new Error('WebGPU found no adapter: there is no GPU, or no driver for it.');
    const wanted = [...FEATURES, ...(subgroupMatrices ? [SUBGROUP_MATRICES] : [])];
    const device = await openDevice(gpu, adapter, {
      requiredFeatures: wanted.filter((feature) => adapter.features.has(feature)) as GPUFeatureName[],
      requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    });
    rememberAdapter(device, adapter);
    return device;
  } catch (cause) {
    throw new OpyardError('NO_DEVICE', messageOf(cause), { cause });
  }
}
