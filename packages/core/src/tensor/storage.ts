import type { Device } from '../device.js';
import type { Verdict } from '../dispatch/verdict.js';
import { OpyardError } from '../errors.js';

/** How much of one device's memory live tensors hold. */
export interface MemoryUse {
  tensors: number;
  bytes: number;
}

/** One device, as one runtime uses it. */
export class Residence {
  readonly type: string;
  readonly use: MemoryUse = { tensors: 0, bytes: 0 };
  open = true;
  /** The safety net for tensors that were never disposed. */
  readonly forgotten = new FinalizationRegistry<Allocation>((allocation) => this.release(allocation));

  constructor(
    readonly device: Device,
    /** Whatever identifies the runtime, to refuse another's tensors. */
    readonly runtime: object,
  ) {
    this.type = device.info.type;
  }

  allocate(bytes: number): Storage {
    try {
      return new Storage(this, { memory: this.device.allocate(bytes), bytes });
    } catch (error) {
      if (!(error instanceof OpyardError) || error.code !== 'OUT_OF_MEMORY') throw error;
      const live = `${this.use.tensors} live tensors hold ${this.use.bytes} bytes on the ${this.type}`;
      throw new OpyardError(error.code, `${error.reason} ${live}: free them with dispose() or rt.scope().`);
    }
  }

  release({ memory, bytes }: Allocation): void {
    this.use.tensors--;
    this.use.bytes -= bytes;
    if (this.open) this.device.free(memory);
  }
}

interface Allocation {
  readonly memory: unknown;
  readonly bytes: number;
}

/** One allocation, shared by a tensor and its views. */
export class Storage {
  /** Zero by right but not yet in fact: it is cleared on first use, unless that use overwrites all of it. */
  blank = true;
  /** Whether the calls that produced the content have failed, while that may not be known yet. */
  verdict: Verdict | undefined;
  #freed = false;

  constructor(
    readonly residence: Residence,
    private readonly allocation: Allocation,
  ) {
    residence.use.tensors++;
    residence.use.bytes += allocation.bytes;
    residence.forgotten.register(this, allocation, this);
  }

  get bytes(): number {
    return this.allocation.bytes;
  }

  get live(): boolean {
    return !this.#freed && this.residence.open;
  }

  /** The device's handle, with the content that it should have. */
  get memory(): unknown {
    if (this.blank) {
      this.residence.device.clear(this.allocation.memory);
      this.blank = false;
    }
    return this.allocation.memory;
  }

  free(): void {
    if (this.#freed) return;
    this.#freed = true;
    this.residence.forgotten.unregister(this);
    this.residence.release(this.allocation);
  }
}
