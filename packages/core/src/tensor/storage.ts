import { OpyardError } from '@opyard/compiler';
import type { Device } from '../device.js';
import type { Verdict } from '../dispatch/verdict.js';

/** How much of one device's memory live tensors hold. */
export interface MemoryUse {
  tensors: number;
  bytes: number;
}

/** What outlives a storage that was forgotten, so that its memory can still be freed. */
interface Allocation {
  readonly memory: unknown;
  readonly bytes: number;
  blank: boolean;
}

/** One device, as one runtime uses it. */
export class Residence {
  readonly type: string;
  readonly use: MemoryUse = { tensors: 0, bytes: 0 };
  open = true;
  /**
   * The live storages made since the event loop last turned. Watching one for garbage collection costs as much as
   * a small call, and no finalizer could run before that turn, so only those that survive it are watched.
   */
  readonly #young: Storage[] = [];
  readonly #watched = new Set<Allocation>();
  readonly #forgotten = new FinalizationRegistry<Allocation>((allocation) => {
    this.#watched.delete(allocation);
    this.#free(allocation);
  });
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly device: Device,
    /** Whatever identifies the runtime, to refuse another's tensors. */
    readonly runtime: object,
  ) {
    this.type = device.info.type;
  }

  allocate(bytes: number): Storage {
    try {
      return this.hold(this.device.allocate(bytes), bytes, true);
    } catch (error) {
      if (!(error instanceof OpyardError) || (error.code !== 'OUT_OF_MEMORY' && error.code !== 'LIMIT')) throw error;
      const live = `${this.use.tensors} live tensors hold ${this.use.bytes} bytes on the ${this.type}`;
      throw new OpyardError(error.code, `${error.reason} ${live}: free them with dispose() or rt.scope().`);
    }
  }

  /** Takes charge of some of the device's memory. Unless it is `blank`, its content stays. */
  hold(memory: unknown, bytes: number, blank: boolean): Storage {
    const storage = new Storage(this, { memory, bytes, blank }, this, this.#young.length);
    this.#young.push(storage);
    this.#timer ??= setTimeout(() => this.#watch());
    this.use.tensors++;
    this.use.bytes += bytes;
    return storage;
  }

  release(storage: Storage): void {
    if (storage.place === WATCHED) {
      this.#forgotten.unregister(storage);
      this.#watched.delete(storage.allocation);
    } else {
      const last = this.#young.pop()!;
      if (last !== storage) this.#young[(last.place = storage.place)] = last;
    }
    this.#free(storage.allocation);
  }

  /** The device's handle, with the content that it should have. */
  settle(allocation: Allocation): unknown {
    if (allocation.blank) {
      this.device.clear(allocation.memory);
      allocation.blank = false;
    }
    return allocation.memory;
  }

  /** Zeroes now all that was to be zeroed on first use. */
  settleAll(): void {
    for (const { allocation } of this.#young) this.settle(allocation);
    for (const allocation of this.#watched) this.settle(allocation);
  }

  /** Ends all its tensors at once. Their memory goes with the device. */
  close(): void {
    this.open = false;
    clearTimeout(this.#timer);
  }

  #watch(): void {
    this.#timer = undefined;
    for (const storage of this.#young.splice(0)) {
      storage.place = WATCHED;
      this.#watched.add(storage.allocation);
      this.#forgotten.register(storage, storage.allocation, storage);
    }
  }

  #free({ memory, bytes }: Allocation): void {
    this.use.tensors--;
    this.use.bytes -= bytes;
    if (this.open) this.device.free(memory);
  }
}

const WATCHED = -1;

/** One allocation, shared by a tensor and its views. */
export class Storage {
  /** Whether the calls that produced the content have failed, while that may not be known yet. */
  verdict: Verdict | undefined;
  freed = false;

  constructor(
    readonly residence: Residence,
    readonly allocation: Allocation,
    /** Who gets the memory back: the residence, or a recording that has lent it. */
    private readonly lender: { release(storage: Storage): void } = residence,
    /** Its index among the residence's young storages. */
    public place = WATCHED,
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
    return !this.freed && this.residence.open;
  }

  get memory(): unknown {
    return this.residence.settle(this.allocation);
  }

  free(): void {
    if (this.freed) return;
    this.freed = true;
    this.lender.release(this);
  }
}
