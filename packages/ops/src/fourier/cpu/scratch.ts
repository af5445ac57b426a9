import type { Tile } from './plan.js';

/** A point of a tile is a vector of real parts, then one of imaginary parts. */
export const POINT_BYTES = 32;

/** The late stages run block by block, each of at most this many points, to stay in the first-level cache. */
const BLOCK_POINTS = 512;
const CACHE_LINE = 64;
/** Addresses a multiple of this apart compete for one set of the first-level cache. */
const CACHE_WAY = 4096;

/** Where a tile's points lie in a thread's scratch. */
export class Scratch {
  /** The points of one block: the product of the radices of the stages that stay within it. */
  readonly block: number;
  /** The bytes after each block that keep a butterfly's points in different cache sets. */
  readonly gap: number;
  /** The bytes from one group's lines to the next's. */
  readonly pitch: number;

  constructor({ radices, length }: Tile) {
    let block = 1;
    for (const radix of radices) {
      if (block * radix > BLOCK_POINTS) break;
      block *= radix;
    }
    this.block = block;
    this.gap = (block * POINT_BYTES) % CACHE_WAY === 0 ? CACHE_LINE : 0;
    this.pitch = this.offsetOf(length) + CACHE_LINE;
  }

  offsetOf(point: number): number {
    return point * POINT_BYTES + Math.floor(point / this.block) * this.gap;
  }
}
