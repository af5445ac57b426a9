import { OpyardError } from '@opyard/core';
import { host } from '#host';
import type { CpuMemory, Heap } from '../memory/heap.js';
import { SPIN_MILLISECONDS, WORD, WORKER_SOURCE, busyWord, type Thread } from './protocol.js';

/** The bytes that each thread has for itself while it runs a kernel. */
export const SCRATCH_BYTES = 2 ** 20;
/** More chunks than threads even out threads that start late or run slowly. */
const CHUNKS_PER_THREAD = 16;
/** Starting workers takes milliseconds, so it waits until there has been about as much work to share. */
const STARTING_SHARES = 256;
/** How long the caller waits for the workers before it asks whether they are alive. */
const PATIENCE_MILLISECONDS = 250;

/** A compiled kernel. */
export interface Executable {
  readonly id: number;
  readonly code: Uint8Array;
  /** The names of its words, in order. */
  readonly names: readonly string[];
  readonly run: (argumentsAddress: number, from: number, to: number, scratch: number) => void;
  /** Its code in the shared memory, once workers have needed it. */
  shared?: CpuMemory | undefined;
}

const stop = (workers: Thread[]) => Promise.all(workers.splice(0).map((worker) => worker.stop()));

/** Ends the workers of a runtime that was never disposed. */
const forgotten = new FinalizationRegistry<Thread[]>((workers) => void stop(workers));

/** Runs a kernel's tasks on the calling thread and on workers, and returns when all are done. */
export class ThreadPool {
  readonly #words: Int32Array;
  readonly #scratch: number;
  #workers: Thread[] | undefined;
  #sharesAlone = 0;

  constructor(
    private readonly heap: Heap,
    readonly threads: number,
  ) {
    const words = busyWord(threads);
    const { address } = heap.allocate(4 * words);
    this.#scratch = heap.allocate(threads * SCRATCH_BYTES).address;
    this.#words = new Int32Array(heap.buffer, address, words).fill(0);
  }

  /** `shares` is how many pieces the work is worth cutting into; with fewer than two it stays on this thread. */
  run(kernel: Executable, argumentsAddress: number, tasks: number, shares: number): void {
    const chunks = Math.min(tasks, Math.floor(shares), this.threads * CHUNKS_PER_THREAD);
    if (chunks < 2) kernel.run(argumentsAddress, 0, tasks, this.#scratch);
    else this.#runInChunks(kernel, argumentsAddress, tasks, chunks, shares);
  }

  async dispose(): Promise<void> {
    await stop(this.#workers ?? []);
  }

  #runInChunks(kernel: Executable, argumentsAddress: number, tasks: number, chunks: number, shares: number): void {
    const runChunk = (chunk: number) => {
      const [from, to] = [Math.floor((tasks * chunk) / chunks), Math.floor((tasks * (chunk + 1)) / chunks)];
      kernel.run(argumentsAddress, from, to, this.#scratch);
    };
    if (this.threads === 1 || (!this.#workers && (this.#sharesAlone += shares) < STARTING_SHARES)) {
      // Even one thread works in chunks: an engine switches to its optimised code only between calls.
      for (let chunk = 0; chunk < chunks; chunk++) runChunk(chunk);
      return;
    }
    const words = this.#words;
    this.#describe(kernel, argumentsAddress, tasks, chunks);
    Atomics.store(words, WORD.unclaimed, chunks);
    Atomics.notify(words, WORD.unclaimed, chunks - 1);

    let trap: unknown;
    for (let unclaimed; (unclaimed = Atomics.load(words, WORD.unclaimed)) > 0;) {
      if (Atomics.compareExchange(words, WORD.unclaimed, unclaimed, unclaimed - 1) !== unclaimed) continue;
      try {
        runChunk(chunks - unclaimed);
      } catch (error) {
        trap = error;
      }
      Atomics.add(words, WORD.finished, 1);
    }
    this.#join(chunks);
    if (trap || words[WORD.trapped])
      throw new OpyardError('KERNEL_FAILED', 'A WebAssembly kernel trapped.', { cause: trap });
  }

  /** Waits until all chunks are finished, or no thread is left that could finish them. */
  #join(chunks: number): void {
    const words = this.#words;
    const since = performance.now();
    for (let finished; (finished = Atomics.load(words, WORD.finished)) < chunks;) {
      if (!host.canWait || performance.now() - since < SPIN_MILLISECONDS) continue;
      if (Atomics.wait(words, WORD.finished, finished, PATIENCE_MILLISECONDS) !== 'timed-out') continue;
      if (this.#workers!.some((worker, i) => Atomics.load(words, busyWord(i + 1)) && worker.isAlive())) continue;
      if (Atomics.load(words, WORD.finished) === chunks) return;
      throw new OpyardError('KERNEL_FAILED', 'A worker thread ended during the call. Later calls run on the others.');
    }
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

  #start(): Thread[] {
    const workers: Thread[] = [];
    forgotten.register(this, workers);
    const shared = { memory: this.heap.memory, control: this.#words.byteOffset };
    try {
      for (let thread = 1; thread < this.threads; thread++) {
        const scratch = this.#scratch + thread * SCRATCH_BYTES;
        workers.push(host.start(WORKER_SOURCE, { ...shared, scratch, busy: busyWord(thread) }));
      }
    } catch {
      // Where a policy forbids workers, the calling thread claims every chunk.
    }
    return workers;
  }
}
