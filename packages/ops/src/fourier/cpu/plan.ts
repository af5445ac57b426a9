import { factorsOf, stepsOf, type Extent, type Step } from '../factors.js';

/** What lies next to a point in a tensor: the next of its line, the same of each next line of the tile, or neither. */
export type Adjacency = 'along' | 'adjacent' | 'apart';

/** All that the code of a step depends on. Each lane of a vector transforms a line of its own, so no butterfly shuffles. */
export interface Tile {
  /** Of one real number: 4 or 8. */
  readonly bytes: number;
  readonly length: number;
  readonly radices: readonly number[];
  /** How many vectors of lines one task takes. */
  readonly groups: number;
  readonly source: Adjacency;
  readonly target: Adjacency;
  /** The source has no imaginary parts. */
  readonly real: boolean;
  /** It follows another step, so its points are turned as they are loaded. */
  readonly turns: boolean;
  /** An inverse transform is the forward one with the real and the imaginary parts swapped before and after. */
  readonly swapsIn: boolean;
  readonly swapsOut: boolean;
}

/** The 16 real numbers of a butterfly of 8 do not fit in the registers of x86. */
const RADIX = 4;
/** A tile takes 32 bytes for each point of each group, and should stay in the second-level cache. */
const LONGEST_ROW = 8192;
const LONGEST_COLUMN = 1024;
/** Where points lie far apart, this many vectors of adjacent lines make a whole cache line. */
const ADJACENT_GROUPS = 2;
/** A transform shorter than this is not worth cutting in two to fill the lanes. */
const SHORTEST_CUT = 256;

/** Cuts a transform into steps whose lines fit in the cache, and are enough to fill the lanes. */
export function planTiles(
  extent: Extent,
  { bytes, real, inverse }: { bytes: number; real: boolean; inverse: boolean },
): { tile: Tile; step: Step }[] {
  const [outer, total, inner] = extent;
  const lanes = 16 / bytes;
  const idle = outer * inner < lanes && total >= SHORTEST_CUT;
  const whole = inner === 1 && total <= LONGEST_ROW && !idle;
  const factors = whole ? [total] : factorsOf(total, Math.min(LONGEST_COLUMN, idle ? total - 1 : total));
  return stepsOf(extent, factors).map((step, i) => {
    const { length, columns, done } = step;
    const groups = !whole && columns % (ADJACENT_GROUPS * lanes) === 0 ? ADJACENT_GROUPS : 1;
    const lieOf = (apart: number): Adjacency =>
      apart === 1 ? 'along' : apart % (groups * lanes) === 0 ? 'adjacent' : 'apart';
    const tile = {
      bytes,
      length,
      radices: factorsOf(length, RADIX),
      groups,
      source: lieOf(columns),
      target: lieOf(done * inner),
      real: real && i === 0,
      turns: i > 0,
      swapsIn: inverse && i === 0,
      swapsOut: inverse && i === factors.length - 1,
    };
    return { tile, step };
  });
}
