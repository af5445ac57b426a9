import type { GpuMemory } from './buffer.js';

const SMALLEST = 256;

/** Sizes come eight to an octave, so a buffer serves many shapes and wastes at most an eighth. */
function classOf(bytes: number): number {
  const grain = Math.max(SMALLEST, 2 ** (Math.ceil(Math.log2(bytes)) - 4));
  return Math.max(SMALLEST, Math.ceil(bytes / grain) * grain);
}

/** What a {@link BufferPool} needs. */
export interface PoolOptions {
  readonly create: (size: number) => GpuMemory;
  readonly destroy: (memory: GpuMemory) => void;
  readonly largest: number;
  /** Past either of these, the buffers that have been idle longest are destroyed. */
  readonly idleBytes: number;
  readonly idleCount: number;
}

/** Reuses buffers of one usage. The latest freed is the first taken, since its bind groups are still cached. */
export class BufferPool {
  readonly #bySize = new Map<number, GpuMemory[]>();
  readonly #idle = new Set<GpuMemory>();
  readonly #failed = new WeakSet<GpuMemory>();
  #bytes = 0;

  constructor(private readonly options: PoolOptions) {}

  take(bytes: number): GpuMemory {
    const size = bytes <= SMALLEST ? SMALLEST : Math.min(classOf(bytes), this.options.largest);
    const idle = this.#bySize.get(size)?.pop();
    if (!idle) return this.#create(size);
    this.#idle.delete(idle);
    this.#bytes -= size;
    idle.holders = 1;
    return idle;
  }

  give(memory: GpuMemory): void {
    if (memory.exposed || this.#failed.has(memory)) return this.options.destroy(memory);
    const alike = this.#bySize.get(memory.size);
    if (alike) alike.push(memory);
    else this.#bySize.set(memory.size, [memory]);
    this.#idle.add(memory);
    this.#bytes += memory.size;
    // A destroyed buffer's memory comes back only later, so a large one is kept for the rest of this task.
    if (memory.size > this.options.idleBytes) queueMicrotask(() => this.trim(this.options.idleBytes));
    else this.trim(this.options.idleBytes);
  }

  /** Destroys idle buffers until they hold at most `bytes`. */
  trim(bytes: number): void {
    while (this.#bytes > bytes || this.#idle.size > this.options.idleCount) {
      const [oldest] = this.#idle;
      this.#idle.delete(oldest!);
      this.#bySize.get(oldest!.size)!.shift();
      this.#bytes -= oldest!.size;
      this.options.destroy(oldest!);
    }
  }

  #create(size: number): GpuMemory {
    this.trim(this.options.idleBytes);
    const memory = this.options.create(size);
    void memory.pending?.failure.then((failure) => {
      if (!failure) return;
      this.#failed.add(memory);
      this.trim(0);
    });
    return memory;
  }
}
