import { OpyardError, PendingFailure } from '@opyard/core';
import type { Health } from '../adapter/health.js';

/** WebGPU's usage flags, which Node has no globals for. */
export const USAGE = { mapRead: 1, mapWrite: 2, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128, queries: 512 };
export const TENSOR_USAGE = USAGE.storage | USAGE.copyFrom | USAGE.copyTo;

let nextId = 0;

/** One GPUBuffer, with what the runtime knows of it. */
export class GpuMemory {
  /** Never reused, so it can key a bind group. */
  readonly id = nextId++;
  readonly size: number;
  /** The last batch that uses it. */
  batch = -1;
  /** Its owner and the recordings that use it. At zero it is free. */
  holders = 1;
  /** True if the application owns the buffer, and so may destroy or map it at any time. */
  borrowed = false;
  /** True once the application has seen the buffer, which is then never given to another tensor. */
  exposed = false;

  constructor(
    readonly buffer: GPUBuffer,
    /** Whether its allocation succeeded. */
    readonly pending?: PendingFailure,
  ) {
    this.size = buffer.size;
  }
}

/** A new buffer. WebGPU tells only later whether there was room for it. */
export function createMemory(gpu: GPUDevice, health: Health, size: number, usage: number): GpuMemory {
  const [buffer, error] = health.watch(['validation', 'out-of-memory'], () => gpu.createBuffer({ size, usage }));
  const reason = `The GPU has no room for ${size} more bytes. Free tensors with dispose() or rt.scope(), then await rt.sync(). rt.memory() counts them.`;
  const failure = error.then((cause) => (cause ? new OpyardError('OUT_OF_MEMORY', reason, { cause }) : undefined));
  return new GpuMemory(buffer, new PendingFailure(failure));
}
