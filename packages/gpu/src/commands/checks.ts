import { OpyardError, PendingFailure } from '@opyard/core';
import type { Health } from '../adapter/health.js';
import { USAGE } from '../memory/buffer.js';
import type { Dispatch } from './command.js';
import type { CheckMessage } from './command.js';

/** How many dispatches with checks fit in one batch. */
const SLOTS = 256;
/** Each has four words: the failed check, a claim on the next two, and the value that the check names. */
const STATUS_BYTES = 16 * SLOTS;
const MAX_IDLE = 16;

interface Waiting {
  readonly messages: readonly CheckMessage[];
  readonly settle: (failure: OpyardError | undefined) => void;
}

function failureOf([failed, claim, low, high]: Uint32Array, messages: readonly CheckMessage[]): OpyardError {
  const message = messages[(claim! >>> 1 || failed!) - 1] ?? 'A check failed.';
  const value = (BigInt(high!) << 32n) | BigInt(low!);
  return new OpyardError('OUT_OF_RANGE', typeof message === 'string' ? message : message(value));
}

/** Gives each dispatch that can fail a slot in a status buffer, and reads those slots back after its batch. */
export class Checks {
  readonly status: GPUBuffer;
  readonly #idle: GPUBuffer[] = [];
  #waiting: Waiting[] = [];

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
  ) {
    this.status = gpu.createBuffer({ size: STATUS_BYTES, usage: USAGE.storage | USAGE.copyFrom | USAGE.copyTo });
  }

  /** The slot that the next dispatch will get. */
  get next(): number {
    return this.#waiting.length;
  }

  get full(): boolean {
    return this.next === SLOTS;
  }

  add(dispatch: Dispatch): PendingFailure {
    const { messages = [] } = dispatch;
    return new PendingFailure(new Promise((settle) => this.#waiting.push({ messages, settle })), dispatch);
  }

  /** Ends a batch. The function that it returns is to be called once the batch is submitted. */
  close(encoder: GPUCommandEncoder): (() => Promise<void>) | undefined {
    const waiting = this.#waiting;
    if (waiting.length === 0) return undefined;
    this.#waiting = [];
    const staging =
      this.#idle.pop() ?? this.gpu.createBuffer({ size: STATUS_BYTES, usage: USAGE.mapRead | USAGE.copyTo });
    encoder.copyBufferToBuffer(this.status, 0, staging, 0, STATUS_BYTES);
    encoder.clearBuffer(this.status);
    return async () => {
      try {
        await this.health.outcome(staging.mapAsync(USAGE.mapRead));
        const words = new Uint32Array(staging.getMappedRange());
        waiting.forEach(({ messages, settle }, i) =>
          settle(words[4 * i] ? failureOf(words.subarray(4 * i), messages) : undefined),
        );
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
