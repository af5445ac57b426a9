// How a thin product is dealt out to threads. It depends on shapes only.
import { indented, wordUniforms, type GpuTraits } from '@opyard/gpu';
import { finishing, type ProductLaunch } from '../epilogue.js';
import { TABLES, thinShader, type Division, type ThinProduct } from './shader.js';

/** [m, k] by [k, n]. */
export interface ThinSizes {
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

/** About as many workgroups as a large GPU has compute units. */
const ENOUGH_WORKGROUPS = 128;
/** A thread takes at least about this many steps, which outweigh the adding up that follows. */
const STEPS = 2;

/** The fastest workgroups of those measured. With more than two rows, half as many threads are. */
const THREADS = { along: 128, across: 512 };

const ceilPower = (value: number) => 2 ** Math.ceil(Math.log2(value));
const powerWithin = (least: number, value: number, most: number) =>
  Math.max(least, Math.min(2 ** Math.floor(Math.log2(value)), most));

function divisionOf(
  { format, isAlong }: ThinProduct,
  { m, n }: ThinSizes,
  steps: number,
  { limits }: GpuTraits,
): Division {
  const rows = ceilPower(m);
  const columns = isAlong ? powerWithin(2, n / ENOUGH_WORKGROUPS / 2, 8) : format.count;
  // Across the sums, neighbouring threads read at least a sector of memory together.
  const slots = isAlong ? 1 : powerWithin(2, n / columns / ENOUGH_WORKGROUPS, 8);
  const room = limits.maxComputeWorkgroupStorageSize / 4 / (rows + columns);
  const wanted = (isAlong ? THREADS.along : THREADS.across) / (rows > 2 ? 2 : 1);
  const threads = Math.min(wanted, room, limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX);
  return {
    rows,
    columns,
    slots,
    lanes: powerWithin(isAlong ? 32 : 16, steps / STEPS, powerWithin(1, threads / slots, Infinity)),
  };
}

/** The launch. `places` are the uniforms that say where the operands are. */
export function planThin(
  product: ThinProduct,
  sizes: ThinSizes,
  places: Readonly<Record<string, number>>,
  gpu: GpuTraits,
): ProductLaunch {
  const { format, isAlong, tables = [] } = product;
  const { m, n, k } = sizes;
  const steps = k / (isAlong ? format.count : 4);
  const division = divisionOf(product, sizes, steps, gpu);
  const names = TABLES.slice(0, tables.length);
  return finishing({
    wgsl: indented(thinShader(product, division)),
    types: { a: 'vec4f', b: format.element, ...Object.fromEntries(names.map((name) => [name, 'u32'])) },
    readOnly: ['a', 'b', ...names],
    overwrites: product.add ? [] : ['c'],
    uniforms: wordUniforms({ m, n, steps, nought: 0, ...places }),
    // Loading and converting a weight is worth about 16 operations.
    workgroups: { count: Math.ceil(n / division.slots / division.columns), work: n * k * (16 + division.rows) },
  });
}
