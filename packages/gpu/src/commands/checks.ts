import { OpyardError, Verdict } from '@opyard/core';
import type { Health } from '../adapter/health.js';
import { USAGE } from '../memory/buffer.js';

/** How many dispatches with checks fit in one batch. */
const SLOTS = 256;
const MAX_IDLE = 16;

interface Waiting {
  readonly messages: readonly string[];
  readonly settle: (failure: OpyardError | undefined) => void;
}

/** Gives each dispatch that can fail a word in a status buffer, and reads those words back after its batch. */
export class Checks {
  readonly status: GPUBuffer;
  readonly #idle: GPUBuffer[] = [];
  #waiting: Waiting[] = [];

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
  ) {
    this.status = gpu.createBuffer({ size: 4 * SLOTS, usage: USAGE.storage | USAGE.copyFrom | USAGE.copyTo });
  }

  /** The word that the next dispatch will get. */
  get next(): number {
    return this.#waiting.length;
  }

  get full(): boolean {
    return this.next === SLOTS;
  }

  add(messages: readonly string[]): Verdict {
    return new Verdict(new Promise((settle) => this.#waiting.push({ messages, settle })));
  }

  /** Ends a batch. The function that it returns is to be called once the batch is submitted. */
  close(encoder: GPUCommandEncoder): (() => Promise<void>) | undefined {
    const waiting = this.#waiting;
    if (waiting.length === 0) return undefined;
    this.#waiting = [];
    const staging = this.#idle.pop() ?? this.gpu.createBuffer({ size: 4 * SLOTS, usage: USAGE.mapRead | USAGE.copyTo });
    encoder.copyBufferToBuffer(this.status, 0, staging, 0, 4 * SLOTS);
    encoder.clearBuffer(this.status);
    return async () => {
      try {
        await this.health.outcome(staging.mapAsync(USAGE.mapRead));
        const words = new Uint32Array(staging.getMappedRange());
        waiting.forEach(({ messages, settle }, i) => {
          settle(words[i] ? new OpyardError('OUT_OF_RANGE', messages[words[i] - 1] ?? 'A check failed.') : undefined);
        });
        staging.unmap();
        if (this.#idle.push(staging) > MAX_IDLE) this.#idle.pop()!.destroy();
      } catch (error) {
        for (const { settle } of waiting) settle(error as OpyardError);
      }
    };
  }

  dispose(): void {
    for (const buffer of [this.status, ...this.#idle.splice(0)]) buffer.destroy();
  }
}
