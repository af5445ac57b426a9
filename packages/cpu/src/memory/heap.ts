import { OpyardError } from '@opyard/core';
import { release, reserve } from './reservation.js';

/** One allocation in the shared memory. */
export interface CpuMemory {
  readonly address: number;
  readonly bytes: number;
}

const PAGE = 65_536;
/** A cache line, so that threads that write different tensors never share one. */
const ALIGNMENT = 64;
/** A kernel may load a few vectors across either end of an allocation, and use the part inside. */
const SLACK = 256;
const MIN_GROWTH_PAGES = 256;
/** Blocks up to this size are kept for reuse by size, which is faster than merging them. */
const SMALL_BYTES = 4096;
const SMALL_BLOCKS_PER_SIZE = 32;

const blockSize = (bytes: number) => Math.max(1, Math.ceil(bytes / ALIGNMENT)) * ALIGNMENT;

/** Allocates in one WebAssembly memory. Growing a shared memory moves nothing, so views of it stay valid. */
export class Heap {
  readonly #reservation = reserve();
  readonly memory = this.#reservation.memory;
  /** Why no other thread can use the memory, if so. */
  readonly limitation = this.#reservation.limitation;
  readonly #capacity = this.#reservation.pages * PAGE;
  buffer = this.memory.buffer;
  /** The free ranges, in order of address and never adjacent. The last one reaches to the end of the address space. */
  readonly #free = [{ start: SLACK, end: this.#capacity }];
  readonly #small = Array.from({ length: SMALL_BYTES / ALIGNMENT + 1 }, (): number[] => []);

  allocate(bytes: number): CpuMemory {
    const size = blockSize(bytes);
    const reused = size <= SMALL_BYTES ? this.#small[size / ALIGNMENT]!.pop() : undefined;
    return { address: reused ?? this.#take(size), bytes };
  }

  free({ address, bytes }: CpuMemory): void {
    const size = blockSize(bytes);
    const kept = size <= SMALL_BYTES ? this.#small[size / ALIGNMENT]! : undefined;
    if (kept && kept.length < SMALL_BLOCKS_PER_SIZE) kept.push(address);
    else this.#release(address, address + size);
  }

  bytesOf({ address, bytes }: CpuMemory): Uint8Array {
    return new Uint8Array(this.buffer, address, bytes);
  }

  /** Hands the memory on. No thread may use it any more. */
  dispose(): void {
    release(this.#reservation);
  }

  #take(size: number): number {
    // The lowest range that fits is the likeliest to have been touched before, and fresh pages are slow.
    const index = this.#free.findIndex(({ start, end }) => start + size <= Math.min(end, this.#capacity - SLACK));
    if (index < 0 && this.#small.some((kept) => kept.length > 0)) {
      this.#small.forEach((kept, i) =>
        kept.splice(0).forEach((address) => this.#release(address, address + i * ALIGNMENT)),
      );
      return this.#take(size);
    }
    const range = this.#free[index];
    if (!range || !this.#reach(range.start + size + SLACK)) {
      const capacity = `${this.#capacity / 2 ** 30} GiB`;
      throw new OpyardError(
        'OUT_OF_MEMORY',
        `There is no room for ${size} bytes in the ${capacity} that CPU tensors share.`,
      );
    }
    range.start += size;
    if (range.start === range.end) this.#free.splice(index, 1);
    return range.start - size;
  }

  #reach(end: number): boolean {
    const pages = this.buffer.byteLength / PAGE;
    const missing = Math.ceil(end / PAGE) - pages;
    if (missing <= 0) return true;
    try {
      this.memory.grow(Math.min(this.#reservation.pages - pages, Math.max(missing, MIN_GROWTH_PAGES)));
    } catch {
      return false;
    }
    this.buffer = this.memory.buffer;
    return true;
  }

  #release(start: number, end: number): void {
    let [low, high] = [0, this.#free.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#free[middle]!.start < start) low = middle + 1;
      else high = middle;
    }
    const [before, after] = [this.#free[low - 1], this.#free[low]!];
    if (after.start === end) after.start = start;
    else this.#free.splice(low, 0, { start, end });
    if (before?.end === start) {
      before.end = this.#free[low]!.end;
      this.#free.splice(low, 1);
    }
  }
}
