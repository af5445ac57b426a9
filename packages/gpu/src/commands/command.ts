import type { GpuMemory } from '../memory/buffer.js';
import type { Shader } from './shader.js';

/** The part of a buffer that one binding shows, in bytes. */
export interface Window {
  readonly offset: number;
  readonly size: number;
}

/** One run of a shader. `memories` and `windows` are in the order of its buffers. */
export interface Dispatch {
  readonly kind: 'dispatch';
  readonly shader: Shader;
  readonly memories: readonly GpuMemory[];
  readonly windows: readonly Window[];
  /** The bits of its uniforms, in order. Never changed, so that the same array is uploaded only once. */
  readonly words: Uint32Array;
  readonly grid: readonly [number, number, number];
  /** What its calls of `fail` mean. */
  readonly messages?: readonly string[] | undefined;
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

/** Every adapter allows this many workgroups along each dimension. */
const GRID_WIDTH = 65535;

/** A grid of at least `count` workgroups. Its shader numbers them `id.y * grid[0] + id.x`, and skips the surplus. */
export function gridOf(count: number): [number, number, number] {
  const height = Math.ceil(count / GRID_WIDTH);
  return [Math.ceil(count / height), height, 1];
}
