import type { Verdict } from './dispatch/verdict.js';
import type { BufferArgs } from './dispatch/buffer-args.js';
import type { Tensor } from './tensor/tensor.js';

/** What `rt.devices` says of one device. */
export interface DeviceInfo {
  readonly type: string;
  readonly name: string;
  /** For a GPU: true when the adapter runs on the host's processor. */
  readonly software?: boolean;
  readonly [detail: string]: unknown;
}

/** Commands that a device has kept, with the memory that they use. */
export interface Capture {
  replay(): void;
  dispose(): void;
}

/**
 * A place where tensors live and kernels run. `Memory` is the device's own handle to one allocation.
 * Arguments are validated before they get here.
 */
export interface Device<Memory = unknown> {
  readonly info: DeviceInfo;
  /** A kernel that does not handle strides gets tensors that start at a multiple of this many bytes. */
  readonly alignment: number;
  /** Members added to what `accepts` is told, for this device's own kernels. They never change. */
  readonly traits?: object;
  /**
   * Where a device that learns of failures late appends one verdict for each thing that may yet fail.
   * The runtime hands them to the outputs of the running call, and empties the list.
   */
  readonly verdicts?: Verdict[];

  /** Throws if the application may not have a tensor of this size. Kernels' temporaries are not asked about. */
  admit?(bytes: number): void;
  /** Memory with any content. */
  allocate(bytes: number): Memory;
  /** Work that is in flight may still use the memory. */
  free(memory: Memory): void;
  clear(memory: Memory): void;
  /** Offset and length are multiples of 4, unless the write ends where the allocation does or `alignment` is 1. */
  write(memory: Memory, byteOffset: number, bytes: Uint8Array): void;
  writeAsync?(memory: Memory, byteOffset: number, bytes: Uint8Array): Promise<void>;
  /** Gives the bytes as of this call, whatever is written or freed afterwards. */
  read(memory: Memory, byteOffset: number, into: Uint8Array): Promise<void>;
  /** The bytes themselves, on a device whose memory the host can address. */
  bytes?(memory: Memory): Uint8Array;
  /** This device's view of a rank 2 tensor. */
  matrix?(tensor: Tensor): unknown;
  /** Members added to the context of one run of one of this device's own kernels. */
  context?(inputs: BufferArgs): object;

  /** Runs `run`, and keeps the commands that it enqueued. `rt.record` uses it. */
  capture?(run: () => void): Capture;
  /** Runs `run`, and gives the time of the work that it enqueued, in ms on the device's clock. `rt.profile` uses it. */
  timed?(run: () => void): Promise<{ start: number; duration: number } | undefined>;

  /** Runs `run`, and drops its dispatches once their shaders are known. `prepareFor` uses it. */
  rehearse?(run: () => void): void;
  /** Finishes, without blocking, the compilation of all that kernels have planned. */
  compile?(): Promise<void>;
  flush?(): void;
  sync?(): Promise<void>;
  dispose?(): void | Promise<void>;
}
