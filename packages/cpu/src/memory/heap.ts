import { OpyardError } from '@opyard/core';
import { Gaps } from './gaps.js';
import { release, reserve } from './reservation.js';

/** One allocation in the shared memory. */
export interface CpuMemory {
  readonly address: number;
  readonly bytes: number;
}

const PAGE = 65_536;
/** The heap counts in cache lines, so that threads that write different tensors never share one. */
const LINE = 64;
/** A kernel may load a few vectors across either end of an allocation, and use the part inside. */
const SLACK_LINES = 4;
const MIN_GROWTH_PAGES = 256;
/** Blocks of up to this many lines are kept for reuse by length, which is faster than merging them. */
const SMALL_LINES = 64;
const SMALL_BLOCKS_PER_LENGTH = 32;

const linesOf = (bytes: number) => Math.max(1, Math.ceil(bytes / LINE));

/** Allocates in one WebAssembly memory. Growing a shared memory moves nothing, so views of it stay valid. */
export class Heap {
  readonly #reservation = reserve();
  readonly memory = this.#reservation.memory;
  /** Why no other thread can use the memory, if so. */
  readonly limitation = this.#reservation.limitation;
  buffer = this.memory.buffer;
  /** All is free from this line on. Gaps are used first: they have been touched before, and fresh pages are slow. */
  #top = SLACK_LINES;
  readonly #gaps = new Gaps();
  readonly #small = Array.from({ length: SMALL_LINES + 1 }, (): number[] => []);

  allocate(bytes: number): CpuMemory {
    const lines = linesOf(bytes);
    const reused = lines <= SMALL_LINES ? this.#small[lines]!.pop() : undefined;
    return { address: LINE * (reused ?? this.#take(lines)), bytes };
  }

  free({ address, bytes }: CpuMemory): void {
    const lines = linesOf(bytes);
    const kept = lines <= SMALL_LINES ? this.#small[lines]! : undefined;
    if (kept && kept.length < SMALL_BLOCKS_PER_LENGTH) kept.push(address / LINE);
    else this.#release(address / LINE, lines);
  }

  bytesOf({ address, bytes }: CpuMemory): Uint8Array {
    return new Uint8Array(this.buffer, address, bytes);
  }

  /** Hands the memory on. No thread may use it any more. */
  dispose(): void {
    release(this.#reservation);
  }

  #take(lines: number): number {
    const capacity = this.#reservation.pages * PAGE;
    const start =
      lines * LINE > capacity ? undefined : (this.#gaps.take(lines) ?? this.#extend(lines) ?? this.#scrape(lines));
    if (start !== undefined) return start;
    const noRoom = `There is no room for ${lines * LINE} bytes in one piece`;
    const reason =
      (this.#top + lines + SLACK_LINES) * LINE > capacity
        ? `${noRoom} in the ${capacity / 2 ** 30} GiB that CPU tensors share.`
        : `${noRoom}: the system does not let the ${this.buffer.byteLength} bytes that CPU tensors share grow by that much.`;
    throw new OpyardError('OUT_OF_MEMORY', reason);
  }

  /** The last resort: the kept blocks may be all that divides two gaps. */
  #scrape(lines: number): number | undefined {
    this.#small.forEach((kept, length) => kept.splice(0).forEach((start) => this.#release(start, length)));
    return this.#gaps.take(lines, true) ?? this.#extend(lines);
  }

  #extend(lines: number): number | undefined {
    const pages = this.buffer.byteLength / PAGE;
    const missing = Math.ceil(((this.#top + lines + SLACK_LINES) * LINE) / PAGE) - pages;
    if (missing > 0) {
      try {
        this.memory.grow(Math.max(missing, Math.min(this.#reservation.pages - pages, MIN_GROWTH_PAGES)));
      } catch {
        return undefined;
      }
      this.buffer = this.memory.buffer;
    }
    return (this.#top += lines) - lines;
  }

  #release(first: number, lines: number): void {
    const [start, end] = this.#gaps.joined(first, first + lines);
    if (end === this.#top) this.#top = start;
    else this.#gaps.add(start, end);
  }
}
