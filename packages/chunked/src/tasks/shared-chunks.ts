// With a halo, 27 tasks each want a part of one chunk. Their order is known, so when a chunk is read, the parts that later
// tasks want are put by. Most of those are thin, so little memory spares most of the reading and decoding.
import { Copy, sizeOf, type Runtime, type Tensor } from '@opyard/core';
import type { ZarrArray } from '@opyard/io';
import { byteSizeOf, cellsIn, clipped, gridOf, slicesOf, wholeOf, type Box } from '../boxes.js';
import { allEnded, readInto, unfilled, type OpenArrays } from './store.js';
import { readsOf, type Read, type Task } from './task.js';

/** Bounds the bookkeeping: the chunks of one box, and those of all. A box past either is read alone. */
const [MOST_CHUNKS, MOST_IN_ALL] = [256, 2 ** 18];
const LOADS_AT_ONCE = 4;

interface Chunk {
  readonly array: ZarrArray;
  readonly box: Box;
  /** The reads that have yet to ask for their part, in the order of their tasks. */
  readonly readers: Read[];
  /** The views that wait for it to be loaded. */
  readonly waiting: { readonly part: Box; readonly target: Tensor }[];
  loading: Promise<void> | undefined;
}

/** A part of a chunk that has been put by. */
interface Kept {
  readonly chunk: Chunk;
  readonly part: Box;
  readonly tensor: Tensor;
  /** The next task that wants it. */
  wanted: number;
}

const isSame = (a: Box, b: Box) =>
  a.corner.every((at, axis) => at === b.corner[axis] && a.shape[axis] === b.shape[axis]);

/** Fills the boxes of some tasks, with at most `capacity` bytes of its own. */
export class SharedChunks implements Disposable {
  readonly #chunksOf = new Map<Read, Chunk[]>();
  readonly #taskOf = new Map<Read, number>();
  readonly #kept = new Map<Chunk, Kept[]>();
  #lanes: Promise<unknown>[] = [];
  #now = 0;
  #free = 0;

  private constructor(
    private readonly rt: Runtime,
    private readonly arrays: OpenArrays,
  ) {}

  static async of(rt: Runtime, arrays: OpenArrays, tasks: readonly Task[], capacity: number): Promise<SharedChunks> {
    const shared = new SharedChunks(rt, arrays);
    const known = new Map<string, Chunk>();
    let noted = 0;
    for (const [order, task] of tasks.entries()) {
      for (const read of readsOf(task)) {
        const array = await arrays.open(read);
        const { chunks, shape } = array;
        if (sizeOf(gridOf(read.shape, chunks)) > MOST_CHUNKS || noted > MOST_IN_ALL) continue;
        const own = Array.from(cellsIn(read, chunks), ({ index }) => {
          const key = JSON.stringify([read.location, read.level, read.job, read.stamp, index]);
          const box = clipped({ corner: index.map((at, axis) => at * chunks[axis]!), shape: chunks }, wholeOf(shape));
          if (!known.has(key)) known.set(key, { array, box, readers: [], waiting: [], loading: undefined });
          known.get(key)!.readers.push(read);
          return known.get(key)!;
        });
        noted += own.length;
        shared.#chunksOf.set(read, own);
        shared.#taskOf.set(read, order);
      }
    }
    let largest = 0;
    for (const [read, chunks] of shared.#chunksOf) {
      if (chunks.every(({ readers }) => readers.length === 1)) shared.#chunksOf.delete(read);
      else largest = Math.max(largest, byteSizeOf({ shape: chunks[0]!.array.chunks, dtype: read.dtype }));
    }
    // A chunk that is being loaded takes room too.
    const lanes = Math.min(LOADS_AT_ONCE, Math.floor(capacity / 3 / largest));
    if (lanes < 1) shared.#chunksOf.clear();
    else [shared.#lanes, shared.#free] = [Array.from({ length: lanes }, async () => {}), capacity - lanes * largest];
    return shared;
  }

  /** Fills a tensor with the box of a read. */
  readonly fill = async (read: Read, tensor: Tensor): Promise<void> => {
    const chunks = this.#chunksOf.get(read);
    if (!chunks) return readInto(this.rt, await this.arrays.open(read), read.corner, tensor);
    this.#now = this.#taskOf.get(read)!;
    await allEnded(
      chunks.map(async (chunk) => {
        const part = clipped(read, chunk.box);
        const target = tensor.slice(...slicesOf(part, read));
        chunk.readers.splice(chunk.readers.indexOf(read), 1);
        const kept = this.#kept.get(chunk)?.find((each) => isSame(each.part, part));
        if (!kept) {
          chunk.waiting.push({ part, target });
          return (chunk.loading ??= this.#inLane(() => this.#load(chunk)));
        }
        this.rt.calc(Copy, [kept.tensor], [target]);
        const next = chunk.readers.find((other) => isSame(clipped(other, chunk.box), part));
        if (next) kept.wanted = this.#taskOf.get(next)!;
        else this.#drop(kept);
        return undefined;
      }),
    );
  };

  [Symbol.dispose](): void {
    for (const kept of [...this.#kept.values()].flat()) this.#drop(kept);
  }

  #inLane(work: () => Promise<void>): Promise<void> {
    const done = this.#lanes.shift()!.then(work);
    this.#lanes.push(done.catch(() => {}));
    return done;
  }

  async #load(chunk: Chunk): Promise<void> {
    const { rt } = this;
    const isLast = chunk.readers.length === 0 && chunk.waiting.length === 1;
    const box = isLast ? chunk.waiting[0]!.part : chunk.box;
    using loaded = unfilled(rt, rt, { shape: box.shape, dtype: chunk.waiting[0]!.target.dtype });
    // After a failure `loading` stays, so that all who come later get it too.
    await readInto(rt, chunk.array, box.corner, loaded);
    chunk.loading = undefined;
    for (const { part, target } of chunk.waiting.splice(0))
      rt.calc(Copy, [loaded.slice(...slicesOf(part, box))], [target]);
    for (const read of chunk.readers) {
      const [part, wanted] = [clipped(read, chunk.box), this.#taskOf.get(read)!];
      const bytes = byteSizeOf({ shape: part.shape, dtype: loaded.dtype });
      if (this.#kept.get(chunk)?.some((each) => isSame(each.part, part)) || !this.#makeRoom(bytes, wanted)) continue;
      const tensor = loaded.slice(...slicesOf(part, box)).copy();
      this.#kept.set(chunk, [...(this.#kept.get(chunk) ?? []), { chunk, part, tensor, wanted }]);
      this.#free -= bytes;
    }
  }

  /** Whether there is room for a part, after dropping those that are a greater burden: more bytes for more tasks. */
  #makeRoom(bytes: number, wanted: number): boolean {
    if (bytes <= this.#free) return true;
    const burdenOf = (size: number, task: number) => size * Math.max(1, task - this.#now);
    const heavier: { kept: Kept; burden: number }[] = [];
    let spare = this.#free;
    for (const parts of this.#kept.values()) {
      for (const kept of parts) {
        const burden = burdenOf(kept.tensor.layout.bytes, kept.wanted);
        if (burden <= burdenOf(bytes, wanted)) continue;
        heavier.push({ kept, burden });
        spare += kept.tensor.layout.bytes;
      }
    }
    if (spare < bytes) return false;
    heavier.sort((a, b) => a.burden - b.burden);
    while (bytes > this.#free) this.#drop(heavier.pop()!.kept);
    return true;
  }

  #drop(kept: Kept): void {
    const others = this.#kept.get(kept.chunk)!.filter((each) => each !== kept);
    if (others.length > 0) this.#kept.set(kept.chunk, others);
    else this.#kept.delete(kept.chunk);
    this.#free += kept.tensor.layout.bytes;
    kept.tensor.dispose();
  }
}
