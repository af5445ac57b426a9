import type { Verdict } from '@opyard/core';
import type { Health } from '../adapter/health.js';
import type { Batch } from '../commands/batch.js';
import { USAGE, createMemory, type GpuMemory } from '../memory/buffer.js';
import { BufferPool } from '../memory/pool.js';

/** Large transfers go in pieces through a few reused buffers: eight times as fast as through one fresh one. */
export const PIECE = 2 ** 23;
const LANES = 3;

const wholeWords = (bytes: number) => 4 * Math.ceil(bytes / 4);

/** Moves bytes between the host and buffers, through buffers that the host can map. */
export class Staging {
  readonly #down: BufferPool;
  readonly #up: BufferPool;
  readonly #pending = new Set<Promise<void>>();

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
        largest: PIECE,
        idleBytes: 2 * LANES * PIECE,
        idleCount: 256,
      });
    this.#down = pool(USAGE.mapRead | USAGE.copyTo);
    this.#up = pool(USAGE.mapWrite | USAGE.copyFrom);
  }

  /** Gives the bytes as of this call. */
  read(memory: GpuMemory, byteOffset: number, into: Uint8Array): Promise<void> {
    return this.#track(this.#read(memory, byteOffset, into));
  }

  write(memory: GpuMemory, byteOffset: number, bytes: Uint8Array): Promise<void> {
    return this.#track(this.#write(memory, byteOffset, bytes));
  }

  /** Lets the transfers that are under way end first. */
  async dispose(): Promise<void> {
    await Promise.allSettled(this.#pending);
    this.#down.trim(0);
    this.#up.trim(0);
  }

  #track(transfer: Promise<void>): Promise<void> {
    this.#pending.add(transfer);
    return transfer.finally(() => this.#pending.delete(transfer));
  }

  async #read(memory: GpuMemory, byteOffset: number, into: Uint8Array): Promise<void> {
    const lead = byteOffset % 4;
    const size = wholeWords(lead + into.length);
    if (size <= PIECE) return this.#readPiece(memory, byteOffset, into);
    // Later pieces are fetched after later calls have run, so they come from a copy.
    const snapshot = this.tensors.take(size);
    try {
      const verdicts: Verdict[] = [];
      this.batch.add({ kind: 'copy', memories: [memory, snapshot], from: byteOffset - lead, to: 0, size }, verdicts);
      await passed(verdicts);
      await inPieces(lead + into.length, (start, end) => {
        const first = Math.max(start, lead);
        return this.#readPiece(snapshot, first, into.subarray(first - lead, end - lead));
      });
    } finally {
      this.tensors.give(snapshot);
    }
  }

  async #write(memory: GpuMemory, byteOffset: number, bytes: Uint8Array): Promise<void> {
    // Mapping a buffer waits for its last copy, so each lane keeps one of its own to the end.
    const ring: GpuMemory[] = [];
    await inPieces(bytes.length, async (start, end, lane) => {
      const size = wholeWords(end - start);
      const staging = (ring[lane] ??= this.#up.take(size));
      await passed([staging.verdict, memory.verdict]);
      await this.health.outcome(staging.buffer.mapAsync(USAGE.mapWrite, 0, size));
      new Uint8Array(staging.buffer.getMappedRange(0, size)).set(bytes.subarray(start, end));
      staging.buffer.unmap();
      this.batch.add({ kind: 'copy', memories: [staging, memory], from: 0, to: byteOffset + start, size }, []);
      this.batch.flush();
    }).finally(() => ring.forEach((staging) => this.#up.give(staging)));
  }

  async #readPiece(memory: GpuMemory, byteOffset: number, into: Uint8Array): Promise<void> {
    const lead = byteOffset % 4;
    const size = wholeWords(lead + into.length);
    const staging = this.#down.take(size);
    const verdicts: Verdict[] = [];
    this.batch.add({ kind: 'copy', memories: [memory, staging], from: byteOffset - lead, to: 0, size }, verdicts);
    this.batch.flush();
    try {
      const { judged } = this.batch;
      if (verdicts.length) await passed(verdicts);
      await this.health.outcome(Promise.all([staging.buffer.mapAsync(USAGE.mapRead, 0, size), judged]));
      into.set(new Uint8Array(staging.buffer.getMappedRange(0, size), lead, into.length));
      staging.buffer.unmap();
    } finally {
      this.#down.give(staging);
    }
  }
}

async function passed(verdicts: readonly (Verdict | undefined)[]): Promise<void> {
  for (const verdict of verdicts) {
    const failure = await verdict?.failure;
    if (failure) throw failure;
  }
}

/** While the host copies one piece, the GPU moves the others. Ends only when no piece is under way. */
async function inPieces(
  bytes: number,
  move: (start: number, end: number, lane: number) => Promise<void>,
): Promise<void> {
  const lanes = Array.from({ length: LANES }, async (_, lane) => {
    for (let at = lane * PIECE; at < bytes; at += LANES * PIECE) await move(at, Math.min(bytes, at + PIECE), lane);
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}
