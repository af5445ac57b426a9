import type { Health } from '../adapter/health.js';
import { USAGE } from '../memory/buffer.js';
import type { Batch } from './batch.js';

const MAX_IDLE = 256;

/** When some work ran, by the GPU's own clock, in milliseconds. */
export interface Span {
  readonly start: number;
  readonly duration: number;
}

interface Timer {
  readonly querySet: GPUQuerySet;
  readonly resolved: GPUBuffer;
  readonly staging: GPUBuffer;
}

/** Times enqueued work with timestamp queries. */
export class Stopwatch {
  readonly #idle: Timer[] = [];

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
    private readonly batch: Batch,
  ) {}

  /** Runs `enqueue` now. Gives nothing on a device without timestamps. */
  time(enqueue: () => void): Promise<Span | undefined> {
    if (!this.gpu.features.has('timestamp-query')) {
      enqueue();
      return Promise.resolve(undefined);
    }
    const timer = this.#idle.pop() ?? this.#create();
    const { querySet, resolved, staging } = timer;
    const { batch } = this;
    batch.flush();
    batch.encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: 0 } }).end();
    batch.held = true;
    try {
      enqueue();
    } finally {
      batch.held = false;
    }
    batch.encoder.beginComputePass({ timestampWrites: { querySet, endOfPassWriteIndex: 1 } }).end();
    batch.encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
    batch.encoder.copyBufferToBuffer(resolved, 0, staging, 0, 16);
    batch.flush();
    return this.#read(timer);
  }

  dispose(): void {
    for (const timer of this.#idle.splice(0)) destroy(timer);
  }

  async #read(timer: Timer): Promise<Span> {
    await this.health.outcome(timer.staging.mapAsync(USAGE.mapRead));
    const [start, end] = new BigUint64Array(timer.staging.getMappedRange());
    timer.staging.unmap();
    if (this.#idle.push(timer) > MAX_IDLE) destroy(this.#idle.pop()!);
    return { start: Number(start) / 1e6, duration: Math.max(0, Number(end! - start!)) / 1e6 };
  }

  #create(): Timer {
    return {
      querySet: this.gpu.createQuerySet({ type: 'timestamp', count: 2 }),
      resolved: this.gpu.createBuffer({ size: 16, usage: USAGE.queries | USAGE.copyFrom }),
      staging: this.gpu.createBuffer({ size: 16, usage: USAGE.mapRead | USAGE.copyTo }),
    };
  }
}

function destroy({ querySet, resolved, staging }: Timer): void {
  for (const part of [querySet, resolved, staging]) part.destroy();
}
