import { OpyardError, messageOf } from '@opyard/core';
import { openWebGpu } from '#host';

/** How a runtime gets its GPU. */
export interface GpuOptions {
  /** The application's own device. The runtime shares it, and never destroys it. */
  readonly device?: GPUDevice | undefined;
  /** Opts in to the adapter's matrix units for float16 products. They are an experimental feature of WebGPU. */
  readonly subgroupMatrices?: boolean | undefined;
}

export const SUBGROUP_MATRICES = 'chromium-experimental-subgroup-matrix';
const FEATURES = ['timestamp-query', 'subgroups', 'shader-f16'];
/** The defaults of these are far below what adapters can do. */
const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
  'maxComputeWorkgroupSizeY',
] as const;

/** A device on the fastest adapter, with that adapter's own limits. */
export async function requestDevice({ subgroupMatrices = false }: GpuOptions): Promise<GPUDevice> {
  try {
    const gpu = await openWebGpu(subgroupMatrices);
    const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
    if (!adapter) throw new Error('WebGPU found no adapter: there is no GPU, or no driver for it.');
    const wanted = [...FEATURES, ...(subgroupMatrices ? [SUBGROUP_MATRICES] : [])];
    return await adapter.requestDevice({
      requiredFeatures: wanted.filter((feature) => adapter.features.has(feature)) as GPUFeatureName[],
      requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
    });
  } catch (cause) {
    throw new OpyardError('NO_DEVICE', messageOf(cause), { cause });
  }
}
