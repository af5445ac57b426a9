import { OpyardError } from '@opyard/core';
import { host } from '#host';
import type { CpuMemory, Heap } from '../memory/heap.js';
import { CONTROL_WORDS, SPIN_MILLISECONDS, WORD, WORKER_SOURCE } from './protocol.js';

/** The bytes that each thread has for itself while it runs a kernel. */
export const SCRATCH_BYTES = 2 ** 20;
/** More chunks than threads even out threads that start late or run slowly. */
const CHUNKS_PER_THREAD = 16;

/** A compiled kernel. */
export interface Executable {
  readonly id: number;
  readonly code: Uint8Array;
  readonly run: (argumentsAddress: number, from: number, to: number, scratch: number) => void;
  /** Its code in the shared memory, once workers have needed it. */
  shared?: CpuMemory | undefined;
}

/** Runs a kernel's tasks on the calling thread and on workers, and returns when all are done. */
export class ThreadPool {
  readonly #control: CpuMemory;
  readonly #words: Int32Array;
  readonly #scratch: number;
  #workers: { terminate(): unknown }[] | undefined;

  constructor(
    private readonly heap: Heap,
    readonly threads: number,
  ) {
    this.#control = heap.allocate(4 * CONTROL_WORDS);
    this.#scratch = heap.allocate(threads * SCRATCH_BYTES).address;
    this.#words = new Int32Array(heap.buffer, this.#control.address, CONTROL_WORDS).fill(0);
  }

  /** `shares` is how many pieces the work is worth cutting into; with fewer than two it stays on this thread. */
  run(kernel: Executable, argumentsAddress: number, tasks: number, shares: number): void {
    // Even one thread works in chunks: an engine switches to its optimised code only between calls.
    const chunks = Math.min(tasks, Math.floor(shares), this.threads * CHUNKS_PER_THREAD);
    if (chunks < 2) return kernel.run(argumentsAddress, 0, tasks, this.#scratch);
    const words = this.#words;
    this.#describe(kernel, argumentsAddress, tasks, chunks);
    Atomics.store(words, WORD.unclaimed, chunks);
    Atomics.notify(words, WORD.unclaimed, chunks - 1);

    let trap: unknown;
    for (let unclaimed; (unclaimed = Atomics.load(words, WORD.unclaimed)) > 0;) {
      if (Atomics.compareExchange(words, WORD.unclaimed, unclaimed, unclaimed - 1) !== unclaimed) continue;
      const chunk = chunks - unclaimed;
      try {
        kernel.run(
          argumentsAddress,
          Math.floor((tasks * chunk) / chunks),
          Math.floor((tasks * (chunk + 1)) / chunks),
          this.#scratch,
        );
      } catch (error) {
        trap = error;
      }
      Atomics.add(words, WORD.finished, 1);
    }
    const since = performance.now();
    for (let finished; (finished = Atomics.load(words, WORD.finished)) < chunks;) {
      if (host.canWait && performance.now() - since > SPIN_MILLISECONDS)
        Atomics.wait(words, WORD.finished, finished, 100);
    }
    if (trap || words[WORD.trapped])
      throw new OpyardError('KERNEL_FAILED', 'A WebAssembly kernel trapped.', { cause: trap });
  }

  async dispose(): Promise<void> {
    await Promise.all((this.#workers ?? []).map(async (worker) => worker.terminate()));
  }

  #describe(kernel: Executable, argumentsAddress: number, tasks: number, chunks: number): void {
    const { heap } = this;
    this.#workers ??= this.#start();
    if (!kernel.shared) {
      kernel.shared = heap.allocate(kernel.code.length);
      heap.bytesOf(kernel.shared).set(kernel.code);
    }
    const words = this.#words;
    words[WORD.finished] = words[WORD.trapped] = 0;
    words[WORD.chunks] = chunks;
    words[WORD.tasks] = tasks;
    words[WORD.kernel] = kernel.id;
    words[WORD.code] = kernel.shared.address;
    words[WORD.codeLength] = kernel.code.length;
    words[WORD.arguments] = argumentsAddress;
  }

  #start(): { terminate(): unknown }[] {
    const workers = [];
    try {
      for (let thread = 1; thread < this.threads; thread++) {
        const data = {
          memory: this.heap.memory,
          control: this.#control.address,
          scratch: this.#scratch + thread * SCRATCH_BYTES,
        };
        workers.push(host.start(WORKER_SOURCE, data));
      }
    } catch {
      // Where a policy forbids workers, the calling thread claims every chunk.
    }
    return workers;
  }
}
