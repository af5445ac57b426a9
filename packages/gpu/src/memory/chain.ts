import type { GpuMemory } from './buffer.js';

/** A kernel's temporary that is past the largest buffer: several buffers, end to end. */
export class Chain {
  constructor(
    readonly links: readonly GpuMemory[],
    /** The bytes that each link but the last holds. A power of two, so that no page of a binding crosses a seam. */
    readonly seam: number,
    readonly size: number,
  ) {}
}

/** What the device hands out for a tensor. */
export type Allocation = GpuMemory | Chain;

/** Some bytes that lie in one buffer, and how far into the range that was asked for they start. */
export interface Stretch {
  readonly memory: GpuMemory;
  readonly offset: number;
  readonly size: number;
  readonly start: number;
}

/** A range of an allocation, buffer by buffer. */
export function stretchesOf(allocation: Allocation, offset: number, size: number): Stretch[] {
  if (!(allocation instanceof Chain)) return [{ memory: allocation, offset, size, start: 0 }];
  const { links, seam } = allocation;
  return links.flatMap((memory, i) => {
    const [from, to] = [Math.max(offset, i * seam), Math.min(offset + size, (i + 1) * seam)];
    return from < to ? { memory, offset: from - i * seam, size: to - from, start: from - offset } : [];
  });
}

/** Moves the host's `bytes` to or from an allocation, by one call of `move` for each buffer. */
export function byLink<Result>(
  allocation: Allocation,
  byteOffset: number,
  bytes: Uint8Array,
  move: (memory: GpuMemory, byteOffset: number, bytes: Uint8Array) => Result,
): Result[] {
  return stretchesOf(allocation, byteOffset, bytes.length).map(({ memory, offset, size, start }) =>
    move(memory, offset, bytes.subarray(start, start + size)),
  );
}
