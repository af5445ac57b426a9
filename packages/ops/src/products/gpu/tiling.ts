// How a product is cut into tiles, and its sums into parts. It depends on shapes only.
import type { GpuTraits } from '@opyard/gpu';

/** A workgroup computes `rows` x `columns` results, `depth` terms at a time. */
export interface Tiling {
  readonly rows: number;
  readonly columns: number;
  readonly depth: number;
  /** Each thread keeps this many results in registers, in multiples of 4. */
  readonly threadRows: number;
  readonly threadColumns: number;
  /** The rate of a full GPU, relative to the best tiling's. */
  readonly speed: number;
}

/** `batches` products of [m, k] by [k, n]. */
export interface Sizes {
  readonly batches: number;
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

/** The fastest of those measured on an H100. All fit WebGPU's default limits. */
const TILINGS: readonly Tiling[] = [
  { rows: 64, columns: 128, depth: 16, threadRows: 8, threadColumns: 8, speed: 1 },
  { rows: 64, columns: 64, depth: 16, threadRows: 8, threadColumns: 8, speed: 0.87 },
  { rows: 32, columns: 32, depth: 16, threadRows: 4, threadColumns: 4, speed: 0.55 },
  { rows: 16, columns: 64, depth: 16, threadRows: 4, threadColumns: 4, speed: 0.45 },
];

/** The compute units of a large GPU, and the threads that each needs to hide its latencies. */
const UNITS = 132;
const THREADS_PER_UNIT = 256;
/** A sum is cut into parts of at least, and at most, this many terms. The most keeps long sums accurate. */
const PART = { least: 128, most: 2 ** 14 };
/** This many tiles fill the units evenly enough that parts would not repay their memory. */
const ENOUGH_TILES = 4 * UNITS;
/** The numbers of parts that are tried. Small ones matter most, for how evenly the workgroups fill the units. */
const CUTS = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 64, 128, 256, 512];
/** Summing the parts costs a dispatch and a trip through memory: about this many multiply-adds of one unit. */
const PARTS_COST = { fixed: 6e5, perResult: 0.4 };

/** The threads of one workgroup. */
export const threadsOf = (tiling: Tiling): number =>
  (tiling.rows / tiling.threadRows) * (tiling.columns / tiling.threadColumns);

/** The tiling, and the terms in each part of a sum, that take the least time by a simple model. */
export function chooseTiling({ batches, m, n, k }: Sizes, { limits }: GpuTraits): { tiling: Tiling; terms: number } {
  const options = TILINGS.flatMap((tiling) => {
    const { rows, columns, depth, speed } = tiling;
    const tiles = batches * Math.ceil(m / rows) * Math.ceil(n / columns);
    const room = Math.floor(limits.maxStorageBufferBindingSize / (4 * batches * m * n));
    const fewest = Math.max(1, Math.min(room, Math.ceil(k / PART.most)));
    return CUTS.map((cut) => fewest * cut)
      .filter((parts) => parts === fewest || (tiles < ENOUGH_TILES && parts <= room && k / parts >= PART.least))
      .map((parts) => {
        const terms = depth * Math.max(1, Math.ceil(k / parts / depth));
        const perUnit = Math.max(Math.ceil((tiles * parts) / UNITS), THREADS_PER_UNIT / threadsOf(tiling));
        const summing = parts > 1 ? PARTS_COST.fixed + PARTS_COST.perResult * parts * batches * m * n : 0;
        return { tiling, terms, time: (perUnit * rows * columns * (terms + 2 * depth)) / speed + summing };
      });
  });
  return options.reduce((best, option) => (option.time < best.time ? option : best));
}
