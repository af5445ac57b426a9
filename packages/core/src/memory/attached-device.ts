import { OpyardError, type DType, type Shape } from '@opyard/compiler';
import type { DeviceMemory } from './device-memory.js';
import { Storage, WATCHED, type Allocation, type Lender } from './storage.js';

/** How much of one device's memory live tensors hold. */
export interface MemoryUse {
  tensors: number;
  bytes: number;
}

/** A tensor that has not been disposed. */
export interface LiveTensor {
  readonly shape: Shape;
  readonly dtype: DType;
  readonly bytes: number;
  /** The Function that gave it; undefined for one from `tensor`, `zeros` and the like. */
  readonly function: string | undefined;
}

/** One device, as one runtime uses it. */
export class AttachedDevice<Device extends DeviceMemory = DeviceMemory> implements Lender {
  readonly type: string;
  readonly use: MemoryUse = { tensors: 0, bytes: 0 };
  open = true;
  /** True while a function is recorded for fusion: its calls have not run, so memory does not hold their results. */
  sealed = false;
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
      throw this.#withUse(error);
    }
  }

  /** Throws if the application may not have a tensor of this size. */
  admit(bytes: number): void {
    try {
      this.device.admit?.(bytes);
    } catch (error) {
      throw this.#withUse(error);
    }
  }

  /** Takes charge of some of the device's memory. Unless it is `blank`, its content stays. */
  hold(memory: unknown, bytes: number, blank: boolean): Storage {
    const storage = new Storage(
      this,
      { memory, bytes, blank, layout: undefined, maker: undefined },
      this,
      this.#young.length,
    );
    this.#young.push(storage);
    this.#timer ??= setTimeout(() => this.#watch());
    this.use.tensors++;
    this.use.bytes += bytes;
    return storage;
  }

  release(storage: Storage): void {
    if (storage.slot === WATCHED) {
      this.#forgotten.unregister(storage);
      this.#watched.delete(storage.allocation);
    } else {
      const last = this.#young.pop()!;
      if (last !== storage) this.#young[(last.slot = storage.slot)] = last;
    }
    this.#free(storage.allocation);
  }

  /** The device's handle, with the content that it should have. */
  settle(allocation: Allocation): unknown {
    if (this.sealed)
      throw new OpyardError(
        'BAD_ARGUMENT',
        "A fused recording's function cannot reach a tensor's memory. Only a kernel can.",
      );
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

  /** The live tensors, the largest first. */
  list(): LiveTensor[] {
    return [...this.#watched, ...this.#young.map(({ allocation }) => allocation)]
      .map(({ bytes, layout, maker }) => ({
        shape: [...(layout?.shape ?? [bytes])],
        dtype: layout?.dtype ?? 'uint8',
        bytes,
        function: maker,
      }))
      .sort((a, b) => b.bytes - a.bytes);
  }

  /** Ends all its tensors at once. Their memory goes with the device. */
  close(): void {
    this.open = false;
    clearTimeout(this.#timer);
  }

  #withUse(error: unknown): unknown {
    if (!(error instanceof OpyardError) || (error.code !== 'OUT_OF_MEMORY' && error.code !== 'LIMIT')) return error;
    const live = `${this.use.tensors} live tensors hold ${this.use.bytes} bytes on the ${this.type}`;
    return new OpyardError(error.code, `${error.reason} ${live}: free them with dispose() or rt.scope().`);
  }

  #watch(): void {
    this.#timer = undefined;
    for (const storage of this.#young.splice(0)) {
      storage.slot = WATCHED;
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
