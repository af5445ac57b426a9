import type { Report } from '@opyard/core';
import type { GpuMemory } from '../memory/buffer.js';
import { BYTE_WORK } from './budget.js';
import type { Shader } from './shader.js';

/** The part of a buffer that one binding shows, in bytes. */
export interface Window {
  readonly offset: number;
  readonly size: number;
}

/** What a failed check says. A function gets the 64 bits that the shader passed to `fail_with`, as an unsigned number. */
export type CheckMessage = string | ((value: bigint) => string);

/** One run of a shader. `memories` and `windows` are in the order of its buffers. */
export interface Dispatch {
  readonly kind: 'dispatch';
  readonly shader: Shader;
  readonly memories: readonly GpuMemory[];
  readonly windows: readonly Window[];
  /** The bits of its uniforms, in order. Never changed, so that the same array is uploaded only once. */
  readonly words: Uint32Array;
  readonly grid: readonly [number, number, number];
  /** An estimate, as a budget counts it. */
  readonly work: number;
  /** What its calls of `fail` mean. */
  readonly messages?: readonly CheckMessage[] | undefined;
  /** What its calls of `report` mean. */
  readonly reports?: readonly Report[] | undefined;
  /** Set on its first run, so that enqueueing it again looks nothing up. */
  group?: GPUBindGroup | undefined;
}

/** Everything that changes a buffer. A recording is a list of these. */
export type Command =
  | Dispatch
  | { readonly kind: 'clear'; readonly memories: readonly [GpuMemory] }
  | { readonly kind: 'write'; readonly memories: readonly [GpuMemory]; readonly at: number; readonly bytes: Uint8Array }
  | {
      readonly kind: 'copy';
      readonly memories: readonly [from: GpuMemory, to: GpuMemory];
      readonly from: number;
      readonly to: number;
      readonly size: number;
    };

/** Encodes a clear or a copy. */
export function encodeTransfer(encoder: GPUCommandEncoder, command: Command): void {
  if (command.kind === 'clear') encoder.clearBuffer(command.memories[0].buffer);
  if (command.kind !== 'copy') return;
  const [source, target] = command.memories;
  encoder.copyBufferToBuffer(source.buffer, command.from, target.buffer, command.to, command.size);
}

/** The work of a command, as a budget counts it. */
export function workOfCommand(command: Command): number {
  if (command.kind === 'dispatch') return command.work;
  if (command.kind === 'copy') return 2 * BYTE_WORK * command.size;
  // A write goes straight to the queue, and is in no submission.
  return command.kind === 'clear' ? BYTE_WORK * command.memories[0].size : 0;
}
