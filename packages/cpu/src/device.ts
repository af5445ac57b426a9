import { BoundedCache, OpyardError, type Device, type DeviceInfo, type Tensor } from '@opyard/core';
import { host } from '#host';
import { CpuMatrix } from './matrix/cpu-matrix.js';
import { Heap, type CpuMemory } from './memory/heap.js';
import { ZEROED_BYTES, emitZeroing } from './memory/zeroing.js';
import { ThreadPool, type Executable } from './threads/pool.js';
import { FunctionBuilder } from './wasm/function-builder.js';
import { keyOf } from './wasm/key.js';

const MAX_KERNELS = 1024;
const MAX_THREADS = 256;
/** Memory, not arithmetic, limits most kernels, so more threads than this gain nothing unless asked for. */
const DEFAULT_MAX_THREADS = 16;
const ARGUMENT_WORDS = 2 ** 16;
/** Up to this, zeroing is not worth a kernel. */
const FEW_BYTES = 2 ** 13;

/** The CPU: tensors in one shared WebAssembly memory, and kernels that run over it on a pool of threads. */
export class CpuDevice implements Device<CpuMemory> {
  readonly info: DeviceInfo;
  readonly alignment = 1;
  /** The words that the next kernel is called with. */
  readonly words: Int32Array;
  /** How many kernels have been compiled. */
  compilations = 0;
  readonly #heap: Heap;
  readonly #pool: ThreadPool;
  /** A tensor is zeroed on first use, which may be while a caller is filling in {@link words}. */
  readonly #zeroingWords: Int32Array;
  readonly #kernels = new BoundedCache<string, Executable>(MAX_KERNELS);
  /** A kernel that plans still hold outlives the cache, so the copies for workers are bounded apart. */
  readonly #shared = new BoundedCache<number, Executable>(MAX_KERNELS, (kernel) => this.#unshare(kernel));
  readonly #listeners: ((kernel: Executable) => void)[] = [];
  #zeroing: Executable | undefined;

  constructor(wanted = Math.min(host.parallelism(), DEFAULT_MAX_THREADS)) {
    if (!Number.isInteger(wanted) || wanted < 1 || wanted > MAX_THREADS) {
      throw new OpyardError('BAD_CONFIG', `'threads' must be a whole number from 1 to ${MAX_THREADS}, not ${wanted}.`);
    }
    this.#heap = new Heap();
    const limitation = this.#heap.limitation ?? host.limitation;
    const threads = limitation ? 1 : wanted;
    this.#pool = new ThreadPool(this.#heap, threads);
    const { address } = this.#heap.allocate(4 * ARGUMENT_WORDS);
    this.words = new Int32Array(this.#heap.buffer, address, ARGUMENT_WORDS);
    this.#zeroingWords = new Int32Array(this.#heap.buffer, this.#heap.allocate(8).address, 2);
    this.info = {
      type: 'cpu',
      name: host.processor(),
      threads,
      ...(limitation && { limitation }),
    };
  }

  get threads(): number {
    return this.#pool.threads;
  }

  allocate(bytes: number): CpuMemory {
    return this.#heap.allocate(bytes);
  }
  free(memory: CpuMemory): void {
    this.#heap.free(memory);
  }
  bytes(memory: CpuMemory): Uint8Array {
    return this.#heap.bytesOf(memory);
  }
  clear({ address, bytes }: CpuMemory): void {
    // An allocation is whole cache lines, so it can be filled by words.
    if (bytes <= FEW_BYTES) return void new Int32Array(this.#heap.buffer, address, Math.ceil(bytes / 4)).fill(0);
    const words = this.#zeroingWords;
    [words[0], words[1]] = [address, bytes];
    this.#run(
      (this.#zeroing ??= this.kernel(emitZeroing, undefined, ['address', 'bytes'])),
      words,
      Math.ceil(bytes / ZEROED_BYTES),
      bytes / 2,
    );
  }
  write(memory: CpuMemory, byteOffset: number, bytes: Uint8Array): void {
    this.bytes(memory).set(bytes, byteOffset);
  }
  async read(memory: CpuMemory, byteOffset: number, into: Uint8Array): Promise<void> {
    into.set(this.bytes(memory).subarray(byteOffset, byteOffset + into.length));
  }
  matrix(tensor: Tensor): CpuMatrix {
    return new CpuMatrix(tensor, this.bytes(tensor.memory as CpuMemory));
  }

  /**
   * The kernel that `emit` builds for a variant, compiled now if it is new. `names` are those of its words, in order.
   * `summary` may stand for a variant that is too large to look through.
   */
  kernel<Variant>(
    emit: (fn: FunctionBuilder, variant: Variant) => void,
    variant: Variant,
    names: readonly string[],
    summary: unknown = variant,
  ): Executable {
    return this.#kernels.get(`${keyOf(emit)} ${keyOf(summary)} ${names.join('\n')}`, () => {
      if (names.length > ARGUMENT_WORDS)
        throw new OpyardError('LIMIT', 'The call has too many arguments and axes for the CPU.');
      const fn = new FunctionBuilder(names);
      emit(fn, variant);
      const code = fn.finish(!this.#heap.limitation);
      const { exports } = new WebAssembly.Instance(new WebAssembly.Module(code), {
        env: { memory: this.#heap.memory },
      });
      return { id: this.compilations++, code, names, run: exports.run as Executable['run'] };
    });
  }

  /** Runs a kernel's tasks with the current {@link words}. `work` is roughly its count of simple operations. */
  run(kernel: Executable, tasks: number, work: number): void {
    for (let i = 0; i < this.#listeners.length; i++) this.#listeners[i]!(kernel);
    this.#run(kernel, this.words, tasks, work);
  }

  /** Runs `work`, and tells `listener` of each kernel that it runs. */
  listen(listener: (kernel: Executable) => void, work: () => void): void {
    this.#listeners.push(listener);
    try {
      work();
    } finally {
      this.#listeners.pop();
    }
  }

  async dispose(): Promise<void> {
    await this.#pool.dispose();
    this.#heap.dispose();
  }

  #run(kernel: Executable, words: Int32Array, tasks: number, work: number): void {
    const shares = work / WORK_PER_SHARE;
    if (shares >= 2 && !kernel.shared) this.#shared.get(kernel.id, () => kernel);
    this.#pool.run(kernel, words.byteOffset, tasks, shares);
  }

  #unshare(kernel: Executable): void {
    if (kernel.shared) this.#heap.free(kernel.shared);
    kernel.shared = undefined;
  }
}

/** About 10 microseconds of simple operations: less is not worth handing to another thread. */
const WORK_PER_SHARE = 2 ** 17;
