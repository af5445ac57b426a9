import type { DeviceMemory } from '../memory/device-memory.js';
import type { PendingFailure } from '../memory/pending-failure.js';
import type { Tensor } from '../tensor/tensor.js';
import type { BufferArgs } from './buffer-args.js';

/** Commands that a device has kept, with the memory that they use. */
export interface Capture {
  replay(): void;
  dispose(): void;
}

/**
 * A place where tensors live and kernels run. `Memory` is the device's own handle to one allocation.
 * Arguments are validated before they get here.
 */
export interface Device<Memory = unknown> extends DeviceMemory<Memory> {
  /** Members added to what `accepts` is told, for this device's own kernels. They never change. */
  readonly traits?: object;
  /**
   * Where a device that learns of failures late appends one entry for each thing that may yet fail.
   * The runtime hands them to the outputs of the running call, and empties the list.
   */
  readonly verdicts?: PendingFailure[];

  /** How many kernels it has launched, if a call may come to several. `recording.launches` uses it. */
  readonly launched?: number;

  /** This device's view of a rank 2 tensor. */
  matrix?(tensor: Tensor): unknown;
  /** Members added to the context of one run of one of this device's own kernels. */
  context?(inputs: BufferArgs): object;

  /** Runs `run`, and keeps the commands that it enqueued. `rt.record` uses it. */
  capture?(run: () => void): Capture;
  /** Runs `run`, and gives the time of the work that it enqueued, in ms on the device's clock. `rt.profile` uses it. */
  timed?(run: () => void): Promise<{ start: number; duration: number } | undefined>;

  /** A dry run: it runs `run`, and drops its dispatches once their shaders are known. `prepareFor` uses it. */
  rehearse?(run: () => void): void;
  /** Finishes, without blocking, the compilation of all that kernels have planned. */
  compile?(): Promise<void>;
  flush?(): void;
  sync?(): Promise<void>;
  dispose?(): void | Promise<void>;
}
