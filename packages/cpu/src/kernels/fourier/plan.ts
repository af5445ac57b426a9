import { factorsOf, stepsOf, type Extent, type Step } from '@opyard/ops/fourier/factors';

/** All that the code of a step depends on. Each lane of a vector transforms a line of its own, so no butterfly shuffles. */
export interface Tile {
  /** Of one real number: 4 or 8. */
  readonly bytes: number;
  readonly length: number;
  readonly radices: readonly number[];
  /** How many vectors of lines one task takes. */
  readonly groups: number;
  /** Whether a line's points, and not its neighbours, are adjacent in the source; and in the result. */
  readonly readsAlong: boolean;
  readonly writesAlong: boolean;
  /** The source has no imaginary parts. */
  readonly real: boolean;
  /** It follows another step, so its points are turned as they are loaded. */
  readonly turns: boolean;
  /** An inverse transform is the forward one with the real and the imaginary parts swapped before and after. */
  readonly swapsIn: boolean;
  readonly swapsOut: boolean;
}

/** Its 16 real numbers just about fit in the registers of x86. */
const RADIX = 8;
/** A tile takes 32 bytes for each point of each group, and should stay in the second-level cache. */
const LONGEST_ROW = 8192;
const LONGEST_COLUMN = 1024;
/** Where points lie far apart, adjacent lines go together, so that whole cache lines are used. */
const ADJACENT_GROUPS = 4;
/** A transform shorter than this is not worth cutting in two to fill the lanes. */
const SHORTEST_CUT = 256;

/** Cuts a transform into steps whose lines fit in the cache. */
export function planTiles(
  extent: Extent,
  { bytes, real, inverse }: { bytes: number; real: boolean; inverse: boolean },
): { tile: Tile; step: Step }[] {
  const [outer, total, inner] = extent;
  const lanes = 16 / bytes;
  const idle = outer * inner < lanes && total >= SHORTEST_CUT;
  const whole = inner === 1 && total <= LONGEST_ROW && !idle;
  const factors = whole ? [total] : factorsOf(total, Math.min(LONGEST_COLUMN, idle ? total - 1 : total));
  return stepsOf(extent, factors).map((step, i) => ({
    step,
    tile: {
      bytes,
      length: step.length,
      radices: factorsOf(step.length, RADIX),
      groups: whole || step.lines < ADJACENT_GROUPS * lanes ? 1 : ADJACENT_GROUPS,
      readsAlong: step.columns === 1,
      writesAlong: step.done * inner === 1,
      real: real && i === 0,
      turns: i > 0,
      swapsIn: inverse && i === 0,
      swapsOut: inverse && i === factors.length - 1,
    },
  }));
}
