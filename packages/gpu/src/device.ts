import { OpyardError } from '@opyard/core';
import type { BufferArgs, Capture, Device, DeviceInfo, Tensor, PendingFailure, TeamBackend } from '@opyard/core';
import { Health } from './adapter/health.js';
import { adapterInfoOf, identityOf } from './adapter/identity.js';
import { traitsOf, type GpuTraits } from './adapter/traits.js';
import { Batch } from './commands/batch.js';
import { budgetOf, type Budget } from './commands/budget.js';
import type { Command } from './commands/command.js';
import { Replay } from './commands/replay.js';
import { ShaderCache } from './commands/shader.js';
import { Stopwatch, type Span } from './commands/stopwatch.js';
import { dispatch, type DispatchOptions } from './dispatch.js';
import { loopBackend } from './loops/backend.js';
import { GpuMatrix } from './matrix.js';
import { TENSOR_USAGE, createMemory, type GpuMemory } from './memory/buffer.js';
import { Chain, byLink, type Allocation } from './memory/chain.js';
import { BufferPool } from './memory/pool.js';
import { PIECE, Staging } from './transfer/staging.js';

declare module '@opyard/core/extensions' {
  interface MatrixTypes {
    gpu: GpuMatrix;
  }
  interface TraitTypes {
    gpu: { readonly gpu: GpuTraits };
  }
  interface ContextTypes {
    gpu: {
      /** Enqueues hand-written WGSL. The runtime declares the bindings and caches the pipeline. */
      readonly dispatch: (options: DispatchOptions) => void;
      /** The adapter's limits and the features that are switched on. */
      readonly gpu: GpuTraits;
    };
  }
}

/** Kernels count words in 32 bits. */
const MAX_BYTES = 2 ** 34;
const IDLE = { idleBytes: 2 ** 31, idleCount: 4096 };

/** A WebGPU device: each tensor is one buffer, and calls are batched into few submissions. */
export class GpuDevice implements Device<Allocation>, GpuTraits {
  readonly info: DeviceInfo;
  readonly alignment = 256;
  readonly traits: { readonly gpu: GpuTraits } = { gpu: this };
  readonly verdicts: PendingFailure[];
  readonly features: GpuTraits['features'];
  readonly limits: GpuTraits['limits'];
  readonly groupSize: number;
  readonly subgroupSize: number;
  readonly matrixUnits: GpuTraits['matrixUnits'];
  readonly shaders: ShaderCache;
  readonly budget: Budget;
  /** The bytes of each buffer of a {@link Chain}. */
  readonly seam: number;
  launched = 0;
  readonly #largest: number;
  readonly #health: Health;
  readonly #batch: Batch;
  readonly #pool: BufferPool;
  readonly #staging: Staging;
  readonly #stopwatch: Stopwatch;
  readonly #owned = new Set<GpuMemory>();
  readonly #listeners: ((command: Command) => void)[] = [];
  #dryRun = false;

  constructor(
    readonly gpu: GPUDevice,
    private readonly shared: boolean,
    maxWork?: number,
  ) {
    ({
      features: this.features,
      limits: this.limits,
      groupSize: this.groupSize,
      subgroupSize: this.subgroupSize,
      matrixUnits: this.matrixUnits,
    } = traitsOf(gpu));
    this.info = { type: 'gpu', ...identityOf(gpu), features: [...this.features].sort(), limits: this.limits };

    this.#largest = this.alignment * Math.floor(Math.min(this.limits.maxBufferSize, MAX_BYTES) / this.alignment);
    this.seam = 2 ** Math.floor(Math.log2(this.#largest));
    this.budget = budgetOf(adapterInfoOf(gpu), maxWork);
    const health = (this.#health = new Health(gpu));
    this.#batch = new Batch(gpu, health, this.budget.work, shared);
    this.verdicts = this.#batch.pendingFailures;
    this.shaders = new ShaderCache(gpu, health);
    this.#stopwatch = new Stopwatch(gpu, health, this.#batch);
    this.#pool = new BufferPool({
      ...IDLE,
      largest: this.#largest,
      create: (size) => {
        const memory = createMemory(gpu, health, size, TENSOR_USAGE);
        this.#owned.add(memory);
        return memory;
      },
      destroy: (memory) => {
        this.#owned.delete(memory);
        this.#batch.destroy(memory);
      },
    });
    this.#staging = new Staging(gpu, health, this.#batch, this.#pool);
  }

  /** How many shaders have been generated. */
  get compilations(): number {
    return this.shaders.count;
  }

  /** A tensor that the application holds is one buffer, which it can ask for. A kernel's temporary may be several. */
  admit(bytes: number): void {
    if (bytes <= this.#largest) return;
    const limit =
      bytes > MAX_BYTES ? `the ${MAX_BYTES} that kernels address` : `maxBufferSize, ${this.limits.maxBufferSize}`;
    throw new OpyardError('LIMIT', `A GPU tensor of ${bytes} bytes is past ${limit}. Work on it in parts.`);
  }

  allocate(bytes: number): Allocation {
    this.#health.check();
    if (bytes <= this.#largest) return this.#pool.take(bytes);
    if (bytes > MAX_BYTES) this.admit(bytes);
    const { seam } = this;
    const links = Array.from({ length: Math.ceil(bytes / seam) }, (_, i) =>
      this.#pool.take(Math.min(seam, bytes - i * seam)),
    );
    return new Chain(links, seam, (links.length - 1) * seam + links.at(-1)!.size);
  }

  free(memory: Allocation): void {
    if (memory instanceof Chain) return memory.links.forEach((link) => this.free(link));
    if (--memory.holders > 0) return;
    // The application may destroy its buffer as soon as it has it back.
    if (memory.borrowed) this.flush();
    else this.#pool.give(memory);
  }

  clear(memory: Allocation): void {
    if (memory instanceof Chain) return memory.links.forEach((link) => this.clear(link));
    this.enqueue({ kind: 'clear', memories: [memory] }, []);
  }

  write(memory: Allocation, byteOffset: number, bytes: Uint8Array): void {
    if (memory instanceof Chain) return void byLink(memory, byteOffset, bytes, this.write.bind(this));
    // The queue takes only whole words, and crashes on shared memory; a recording needs bytes of its own.
    const asIs = bytes.buffer instanceof ArrayBuffer && this.#listeners.length === 0;
    for (let at = 0; at < bytes.length; at += PIECE) {
      let piece = bytes.subarray(at, at + PIECE);
      if (!asIs || piece.length % 4 !== 0) {
        const copy = new Uint8Array(4 * Math.ceil(piece.length / 4));
        copy.set(piece);
        piece = copy;
      }
      this.enqueue({ kind: 'write', memories: [memory], at: byteOffset + at, bytes: piece }, []);
    }
  }

  async writeAsync(memory: Allocation, byteOffset: number, bytes: Uint8Array): Promise<void> {
    await Promise.all(byLink(memory, byteOffset, bytes, (...part) => this.#staging.write(...part)));
  }

  read(memory: Allocation, byteOffset: number, into: Uint8Array): Promise<void> {
    if (!(memory instanceof Chain)) return this.#staging.read(memory, byteOffset, into);
    return Promise.all(byLink(memory, byteOffset, into, this.read.bind(this))).then(() => {});
  }

  matrix(tensor: Tensor): GpuMatrix {
    return new GpuMatrix(tensor, this);
  }

  context(inputs: BufferArgs): object {
    return { gpu: this, dispatch: (options: DispatchOptions) => dispatch(this, inputs, options) };
  }

  /** What compiles the primitives' loops for this device. */
  loops(): TeamBackend<Allocation> {
    return loopBackend(this);
  }

  /** Enqueues a command. Unless told otherwise, the outputs of the running call get what it depends on. */
  enqueue(command: Command, failures?: PendingFailure[]): void {
    if (this.#dryRun && command.kind === 'dispatch') return;
    this.#batch.add(command, failures);
    if (command.kind === 'dispatch') this.launched++;
    for (const listener of this.#listeners) listener(command);
  }

  /** Runs `work`, and tells `listener` of each command that it enqueues. */
  listen(listener: (command: Command) => void, work: () => void): void {
    this.#listeners.push(listener);
    try {
      work();
    } finally {
      this.#listeners.pop();
    }
  }

  /** Runs `work`, and keeps its commands and their buffers to enqueue them again. */
  capture(work: () => void): Capture {
    const commands: Command[] = [];
    let replay: Replay | undefined;
    const dispose = () => {
      replay?.dispose();
      for (const { memories } of commands.splice(0)) for (const memory of memories) this.free(memory);
    };
    try {
      this.listen((command) => {
        commands.push(command);
        for (const memory of command.memories) memory.holders++;
      }, work);
    } catch (error) {
      dispose();
      throw error;
    }
    return {
      replay: () => {
        replay ??= new Replay(this.gpu, this.#health, this.#batch, commands);
        if (this.#listeners.length > 0 || !replay.submit()) for (const command of commands) this.enqueue(command);
      },
      dispose,
    };
  }

  timed(work: () => void): Promise<Span | undefined> {
    return this.#stopwatch.time(work);
  }

  /** Hands a buffer to the application, with all earlier work submitted. */
  expose(memory: Allocation): GPUBuffer {
    if (memory instanceof Chain)
      throw new OpyardError('LIMIT', 'This temporary is past maxBufferSize, so it is in several buffers.');
    memory.exposed = true;
    this.flush();
    return memory.buffer;
  }

  rehearse(work: () => void): void {
    this.#dryRun = true;
    try {
      work();
    } finally {
      this.#dryRun = false;
    }
  }

  compile(): Promise<void> {
    return this.shaders.compile();
  }

  flush(): void {
    this.#batch.flush();
  }

  sync(): Promise<void> {
    this.#pool.trim(IDLE.idleBytes);
    return this.#batch.sync();
  }

  async dispose(): Promise<void> {
    await this.sync().catch(() => {});
    await this.#staging.dispose();
    for (const { buffer } of this.#owned) buffer.destroy();
    this.#owned.clear();
    this.#stopwatch.dispose();
    this.#batch.dispose();
    if (!this.shared) this.gpu.destroy();
  }
}
