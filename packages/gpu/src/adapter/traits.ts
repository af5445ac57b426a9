import { LIMITS, SUBGROUP_MATRICES } from './acquire.js';
import { adapterInfoOf } from './identity.js';

/** Subgroups of `lanes` threads multiply float16 matrices of `side` x `side` into float32 ones. */
export interface MatrixUnits {
  readonly side: number;
  readonly lanes: number;
}

/** What a kernel may choose its variant by. */
export interface GpuTraits {
  readonly features: ReadonlySet<string>;
  readonly limits: Readonly<Record<(typeof LIMITS)[number], number>>;
  /** The threads of a large workgroup: 256, or 128 in compatibility mode. */
  readonly groupSize: number;
  /** The fewest threads that a subgroup has, or 1 without subgroups. */
  readonly subgroupSize: number;
  /** There only if the user opted in with `gpu.subgroupMatrices`. */
  readonly matrixUnits: MatrixUnits | undefined;
}

type MatrixConfig = Readonly<Record<'componentType' | 'resultComponentType', string> & Record<'M' | 'N' | 'K', number>>;

function matrixUnitsOf(gpu: GPUDevice): MatrixUnits | undefined {
  if (![SUBGROUP_MATRICES, 'shader-f16', 'subgroups'].every((feature) => gpu.features.has(feature))) return undefined;
  const {
    subgroupMatrixConfigs = [],
    subgroupMinSize,
    subgroupMaxSize: lanes,
  } = adapterInfoOf(gpu) as GPUAdapterInfo & { subgroupMatrixConfigs?: Iterable<MatrixConfig> };
  const square = [...subgroupMatrixConfigs].find(
    ({ componentType, resultComponentType, M, N, K }) =>
      componentType === 'f16' && resultComponentType === 'f32' && M === N && N === K && M % 8 === 0,
  );
  return square && lanes && lanes === subgroupMinSize ? { side: square.M, lanes } : undefined;
}

/** What a device offers its kernels. */
export function traitsOf(gpu: GPUDevice): GpuTraits {
  const limits = Object.fromEntries(LIMITS.map((limit) => [limit, gpu.limits[limit]])) as GpuTraits['limits'];
  const groupSize =
    Math.min(limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX) < 256 ? 128 : 256;
  const subgroupSize = (gpu.features.has('subgroups') && adapterInfoOf(gpu).subgroupMinSize) || 1;
  return { features: new Set(gpu.features), limits, groupSize, subgroupSize, matrixUnits: matrixUnitsOf(gpu) };
}
