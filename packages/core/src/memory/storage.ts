import type { Layout } from '@opyard/compiler';
import type { AttachedDevice } from './attached-device.js';
import type { PendingFailure } from './pending-failure.js';

/** What outlives a storage that was forgotten, so that its memory can still be freed. */
export interface Allocation {
  readonly memory: unknown;
  readonly bytes: number;
  blank: boolean;
  /** The tensor that it was made for, and the Function that gave that. */
  layout: Layout | undefined;
  maker: string | undefined;
}

/** The slot of a storage that the garbage collector watches. */
export const WATCHED = -1;

/** Who gets the memory of a storage back: its device, or a recording that has lent it. */
export interface Lender {
  release(storage: Storage): void;
}

/** One allocation, shared by a tensor and its views. */
export class Storage {
  /** Whether the calls that produced the content have failed, while that may not be known yet. */
  pending: PendingFailure | undefined;
  freed = false;
  /** How many tensors must be disposed before it is freed. */
  owners = 1;
  /** While a kernel is traced: the error for any use of the memory. */
  sealed: (() => Error) | undefined;

  constructor(
    readonly place: AttachedDevice,
    /** In a fused recording it gets its memory only once the recording's steps are known. */
    public allocation: Allocation,
    private readonly lender: Lender,
    /** Its index among the device's young storages. */
    public slot = WATCHED,
  ) {}

  get bytes(): number {
    return this.allocation.bytes;
  }

  /** Zero by right but not yet in fact: it is cleared on first use, unless that use overwrites all of it. */
  get blank(): boolean {
    return this.allocation.blank;
  }
  set blank(blank: boolean) {
    this.allocation.blank = blank;
  }

  get live(): boolean {
    return !this.freed && this.place.open;
  }

  get memory(): unknown {
    if (this.sealed) throw this.sealed();
    return this.place.settle(this.allocation);
  }

  free(): void {
    if (this.freed) return;
    this.freed = true;
    this.lender.release(this);
  }
}
