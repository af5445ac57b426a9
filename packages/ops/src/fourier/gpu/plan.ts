import type { GpuTraits } from '@opyard/gpu';
import { factorsOf, stepsOf, type Extent, type Step } from '../factors.js';

/** How one dispatch does a step: each workgroup transforms a few whole lines in its own memory. */
export interface Tile {
  readonly step: Step;
  /** The butterflies that make up one line's transform, a stage for each. */
  readonly radices: readonly number[];
  /** Of one workgroup. */
  readonly lines: number;
  readonly threads: number;
  /** Whether a line's points, and not its neighbours, are adjacent in the source; and in the result. */
  readonly readsAlong: boolean;
  readonly writesAlong: boolean;
  /** The distance between lines in workgroup memory. It is odd, so that neighbours fall in different banks. */
  readonly pitch: number;
}

/** A thread holds one butterfly's points in registers. */
const RADIX = 16;
const LONGEST_LINE = 4096;
/** Where points lie far apart, this many adjacent lines make a whole 32-byte sector of memory. */
const ADJACENT_LINES = 4;
/** A GPU runs this many workgroups at once, so they need not be filled. */
const FEW_LINES = 32;

/** Cuts a transform into steps whose lines fit in workgroup memory. */
export function planTiles(extent: Extent, { limits, groupSize: most }: GpuTraits): Tile[] {
  const [, total, inner] = extent;
  const capacity = Math.min(LONGEST_LINE + ADJACENT_LINES, limits.maxComputeWorkgroupStorageSize / 8);
  const whole = inner === 1 && total <= Math.min(capacity, LONGEST_LINE);
  const factors = whole ? [total] : factorsOf(total, Math.floor(capacity / ADJACENT_LINES) - 1);
  return stepsOf(extent, factors).map((step) => {
    const { length } = step;
    const radices = factorsOf(length, RADIX);
    const butterflies = length / radices[0]!;
    const pitch = length | 1;
    const fitting = radices.length > 1 ? Math.floor(capacity / pitch) : Infinity;
    // A few lines get a small workgroup: a software adapter's compile time grows with the workgroup's memory.
    const few = radices.length > 1 && step.lines <= FEW_LINES;
    const wanted = few ? 1 : Math.max(whole ? 1 : ADJACENT_LINES, Math.floor(most / butterflies));
    // A power of two keeps the lines of a workgroup within whole sectors.
    const lines = 2 ** Math.floor(Math.log2(Math.max(1, Math.min(fitting, wanted))));
    const threads = Math.min(most, lines * butterflies);
    return {
      step,
      radices,
      lines,
      threads,
      pitch,
      readsAlong: step.columns === 1,
      writesAlong: step.done * inner === 1,
    };
  });
}
