import { checkAttached, type PendingFailure } from '@opyard/core';
import type { Health } from '../adapter/health.js';
import type { Batch } from '../commands/batch.js';
import { USAGE, createMemory, type GpuMemory } from '../memory/buffer.js';
import { BufferPool } from '../memory/pool.js';

/** Large transfers go in pieces through a few reused buffers: eight times as fast as through one fresh one. */
export const PIECE = 2 ** 23;

/** How a transfer is cut up: into pieces of `piece` bytes, of which `lanes` are under way at once. */
interface Ring {
  readonly piece: number;
  readonly lanes: number;
}

const USUAL: Ring = { piece: PIECE, lanes: 3 };
/** The host copies pieces this large past its caches, which is half as fast again. But their buffers are slow to make. */
const STREAMING: Ring = { piece: 2 ** 26, lanes: 2 };
/** So they are for transfers of at least `least` bytes, once such transfers have come to `after` bytes. */
const STREAM = { least: 3 * STREAMING.piece, after: 2 ** 30 };

const wholeWords = (bytes: number) => 4 * Math.ceil(bytes / 4);

/** Moves bytes between the host and buffers, through buffers that the host can map. */
export class Staging {
  readonly #down: BufferPool;
  readonly #up: BufferPool;
  readonly #pending = new Set<Promise<void>>();
  readonly #streamed = { up: 0, down: 0 };

  constructor(
    gpu: GPUDevice,
    private readonly health: Health,
    private readonly batch: Batch,
    private readonly tensors: BufferPool,
  ) {
    const pool = (usage: number) =>
      new BufferPool({
        create: (size) => createMemory(gpu, health, size, usage),
        destroy: (memory) => batch.destroy(memory),
        largest: STREAMING.piece,
        idleBytes: STREAMING.lanes * STREAMING.piece + USUAL.lanes * USUAL.piece,
        idleCount: 256,
      });
    this.#down = pool(USAGE.mapRead | USAGE.copyTo);
    this.#up = pool(USAGE.mapWrite | USAGE.copyFrom);
  }

  /** Gives the bytes as of this call. */
  read(memory: GpuMemory, byteOffset: number, into: Uint8Array): Promise<void> {
    return this.#underWay(this.#read(memory, byteOffset, into));
  }

  write(memory: GpuMemory, byteOffset: number, bytes: Uint8Array): Promise<void> {
    return this.#underWay(this.#write(memory, byteOffset, bytes));
  }

  /** Lets the transfers that are under way end first. */
  async dispose(): Promise<void> {
    await Promise.allSettled(this.#pending);
    this.#down.trim(0);
    this.#up.trim(0);
  }

  #ringFor(direction: 'up' | 'down', bytes: number): Ring {
    return bytes >= STREAM.least && (this.#streamed[direction] += bytes) > STREAM.after ? STREAMING : USUAL;
  }

  #underWay(transfer: Promise<void>): Promise<void> {
    this.#pending.add(transfer);
    return transfer.finally(() => this.#pending.delete(transfer));
  }

  async #read(memory: GpuMemory, byteOffset: number, into: Uint8Array): Promise<void> {
    const [lead, length] = [byteOffset % 4, into.length];
    const size = wholeWords(lead + length);
    if (size <= PIECE) return this.#readPiece(memory, byteOffset, into);
    // Later pieces are fetched after later calls have run, so they come from a copy.
    const snapshot = this.tensors.take(size);
    try {
      const failures: PendingFailure[] = [];
      this.batch.add({ kind: 'copy', memories: [memory, snapshot], from: byteOffset - lead, to: 0, size }, failures);
      await succeeded(failures);
      const ring = this.#ringFor('down', size);
      await inPieces(lead + length, ring, (start, end) => {
        checkAttached(into, length);
        const first = Math.max(start, lead);
        return this.#readPiece(snapshot, first, into.subarray(first - lead, end - lead), ring.piece);
      });
    } finally {
      this.tensors.give(snapshot);
    }
  }

  async #write(memory: GpuMemory, byteOffset: number, bytes: Uint8Array): Promise<void> {
    // Mapping a buffer waits for its last copy, so each lane keeps one of its own to the end.
    const held: GpuMemory[] = [];
    const { length } = bytes;
    await inPieces(length, this.#ringFor('up', length), async (start, end, lane) => {
      const size = wholeWords(end - start);
      const staging = (held[lane] ??= this.#up.take(size));
      await succeeded([staging.pending, memory.pending]);
      await this.health.outcome(staging.buffer.mapAsync(USAGE.mapWrite, 0, size));
      whileMapped(staging, size, (range) => {
        checkAttached(bytes, length);
        new Uint8Array(range).set(bytes.subarray(start, end));
      });
      this.batch.add({ kind: 'copy', memories: [staging, memory], from: 0, to: byteOffset + start, size }, []);
      await this.batch.flushSoon();
    }).finally(() => held.forEach((staging) => this.#up.give(staging)));
  }

  /** With `room`, a short last piece goes through the same buffers as the others. */
  async #readPiece(memory: GpuMemory, byteOffset: number, into: Uint8Array, room = 0): Promise<void> {
    const [lead, length] = [byteOffset % 4, into.length];
    const size = wholeWords(lead + length);
    const staging = this.#down.take(Math.max(size, room));
    const failures: PendingFailure[] = [];
    this.batch.add({ kind: 'copy', memories: [memory, staging], from: byteOffset - lead, to: 0, size }, failures);
    try {
      const flushed = this.batch.flushSoon();
      if (flushed) await flushed;
      const { validated } = this.batch;
      if (failures.length) await succeeded(failures);
      await this.health.outcome(Promise.all([staging.buffer.mapAsync(USAGE.mapRead, 0, size), validated]));
      whileMapped(staging, size, (range) => {
        checkAttached(into, length);
        into.set(new Uint8Array(range, lead, length));
      });
    } finally {
      this.#down.give(staging);
    }
  }
}

/** Unmaps whatever happens: the next transfer could not use a buffer that stayed mapped. */
function whileMapped({ buffer }: GpuMemory, size: number, use: (range: ArrayBuffer) => void): void {
  try {
    use(buffer.getMappedRange(0, size));
  } finally {
    buffer.unmap();
  }
}

async function succeeded(failures: readonly (PendingFailure | undefined)[]): Promise<void> {
  for (const pending of failures) {
    const failure = await pending?.failure;
    if (failure) throw failure;
  }
}

/** While the host copies one piece, the GPU moves the others. Ends only when no piece is under way. */
async function inPieces(
  bytes: number,
  { piece, lanes }: Ring,
  move: (start: number, end: number, lane: number) => Promise<void>,
): Promise<void> {
  const moving = Array.from({ length: lanes }, async (_, lane) => {
    for (let at = lane * piece; at < bytes; at += lanes * piece) await move(at, Math.min(bytes, at + piece), lane);
  });
  await Promise.allSettled(moving);
  await Promise.all(moving);
}
