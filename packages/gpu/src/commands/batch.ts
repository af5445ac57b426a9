import { OpyardError, PendingFailure } from '@opyard/core';
import type { Health } from '../adapter/health.js';
import type { GpuMemory } from '../memory/buffer.js';
import { BindGroups } from './bind-groups.js';
import { Checks } from './checks.js';
import { encodeTransfer, workOfCommand, type Command, type Dispatch } from './command.js';
import { Uniforms } from './uniforms.js';
import { WaitingLine } from './waiting-line.js';

/** Commands that may be enqueued without the event loop ever learning that one is done. */
const MAX_BACKLOG = 500_000;
const BACKLOG_MARK = 4096;
/**
 * A batch is submitted at this weight: one for a command, and one for each 8 MiB that it binds. The first batch of a
 * burst is light, so that an idle GPU starts at once; each further one may weigh double.
 */
const WEIGHT = { first: 16, most: 256, bytes: 2 ** 23 };

const refusal = (message: string | undefined) => `The GPU refused a submission: ${message?.split('\n')[0]}`;

/**
 * Gathers commands into few submissions. One invalid command cancels its whole submission, and WebGPU tells late
 * whether a shader or a buffer is valid. So commands share a batch only if they use the same unchecked ones.
 */
export class Batch {
  /** What the commands enqueued since the list was last emptied depend on. */
  readonly pendingFailures: PendingFailure[] = [];
  /** Resolves once all that has been submitted is known to have been accepted or refused. */
  validated: Promise<unknown> = Promise.resolve();
  /** While true, weight alone submits nothing. */
  held = false;
  readonly #uniforms: Uniforms;
  readonly #offsets = [0];
  readonly #checks: Checks;
  readonly #groups: BindGroups;
  readonly #queue: GPUQueue;
  readonly #line = new WaitingLine((command, failures) => this.#encode(command, failures));
  /** Whether this burst has compiled a shader. Its first is compiled at once, since a lone call gains nothing by waiting. */
  #compiled = false;
  #id = 0;
  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: GPUComputePipeline | undefined;
  #group: GPUBindGroup | undefined;
  #unchecked: readonly unknown[] = [];
  /** For a batch that uses unchecked shaders or buffers: whether its submission was accepted. */
  #acceptance: { pending: PendingFailure; settle: (failure: OpyardError | undefined) => void } | undefined;
  /** Resolves once what has been submitted has shown what it prints. */
  #reported: Promise<void> | undefined;
  #doomed: GpuMemory[] = [];
  #destroyed = false;
  #work = 0;
  #weight = 0;
  #maxWeight = WEIGHT.first;
  #scheduled = false;
  #backlog = { enqueued: 0, marked: 0, done: 0 };

  constructor(
    private readonly gpu: GPUDevice,
    private readonly health: Health,
    readonly maxWork: number,
    /** The application's own commands may rely on ours being submitted when the task ends. */
    private readonly shared: boolean,
  ) {
    this.#queue = gpu.queue;
    this.#uniforms = new Uniforms(gpu);
    this.#checks = new Checks(gpu, health);
    this.#groups = new BindGroups(gpu, health, this.#uniforms.buffer, this.#checks.status);
  }

  /** Enqueues a command. What it depends on is appended to `failures`. */
  add(command: Command, failures = this.pendingFailures): void {
    this.#count(1);
    const compiles = command.kind === 'dispatch' && !command.shader.compiled;
    if (this.waiting || (compiles && this.#compiled)) {
      const isSeen = this.shared || command.memories.some(({ borrowed, exposed }) => borrowed || exposed);
      if (!isSeen && !this.held && !this.#line.full) return void failures.push(this.#line.add(command));
      this.#line.finish();
    }
    this.#compiled ||= compiles;
    this.#encode(command, failures);
  }

  /** Whether commands are waiting for shaders to compile. */
  get waiting(): boolean {
    return !this.#line.empty;
  }

  /** The buffer in which dispatches tell of failed checks. */
  get status(): GPUBuffer {
    return this.#checks.status;
  }

  /**
   * Has `submit` hand the queue `count` valid commands itself, after all that is enqueued. Those with checks use the first
   * slots, in order. Resolves once they are accepted.
   */
  beside(count: number, checked: readonly Dispatch[], submit: () => void): Promise<unknown> {
    this.#count(count);
    this.flush();
    const [, error] = this.health.watch(['validation'], submit);
    this.validated = error.then((message) => message && this.health.fail(refusal(message)));
    for (const dispatch of checked) this.pendingFailures.push(this.#checks.add(dispatch));
    // The next submission reads the slots back, and marks the backlog.
    if (checked.length > 0 || this.#backlog.enqueued - this.#backlog.marked >= BACKLOG_MARK) this.#begin();
    return this.validated;
  }

  /** The batch's encoder, outside any pass. */
  get encoder(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = this.#pipeline = this.#group = undefined;
    return this.#begin();
  }

  /** Destroys a buffer as soon as no command that is still to be submitted uses it. */
  destroy(memory: GpuMemory): void {
    if (this.waiting) void this.#line.after(() => this.#destroy(memory));
    else this.#destroy(memory);
  }

  #destroy(memory: GpuMemory): void {
    this.#destroyed = true;
    if (memory.batch === this.#id) this.#doomed.push(memory);
    else memory.buffer.destroy();
  }

  /** Submits all that has been enqueued, now. */
  flush(): void {
    this.#line.finish();
    this.#submit();
  }

  /** As `flush`, but if shaders are compiling it gives a promise, and does not block. */
  flushSoon(): Promise<void> | void {
    return this.waiting ? this.#line.after(() => this.#submit()) : this.#submit();
  }

  #submit(): void {
    if (!this.#encoder) return;
    const { encoder } = this;
    const acceptance = this.#acceptance;
    const readChecks = this.#checks.close(encoder);
    const [, error] = this.health.watch(['validation'], () => {
      this.#uniforms.upload(this.#queue);
      this.#queue.submit([encoder.finish()]);
    });
    this.validated = error.then((message) => {
      const reason = refusal(message);
      acceptance?.settle(message ? new OpyardError('KERNEL_FAILED', reason) : undefined);
      // With nothing unchecked to explain it, nothing says which results were lost.
      if (message && !acceptance) this.health.fail(reason);
    });
    if (readChecks) this.#reported = readChecks();
    for (const memory of this.#doomed.splice(0)) memory.buffer.destroy();
    this.#encoder = this.#acceptance = undefined;
    this.#weight = this.#work = 0;
    this.#id++;
    if (this.#backlog.enqueued - this.#backlog.marked >= BACKLOG_MARK) this.#mark().catch(() => {});
  }

  /** Resolves when all that has been enqueued is done, and the memory of destroyed buffers can be had again. */
  async sync(): Promise<void> {
    const flushed = this.flushSoon();
    if (flushed) await flushed;
    // Dawn lets go of that memory at the first submission after a later one has finished.
    const submissions = this.#destroyed ? 2 : 0;
    this.#destroyed = false;
    for (let i = 0; i < submissions; i++) {
      this.#queue.submit([this.gpu.createCommandEncoder().finish()]);
      await this.health.outcome(this.#queue.onSubmittedWorkDone());
    }
    await this.health.outcome(Promise.all([this.#mark(), this.validated, this.#reported]));
  }

  dispose(): void {
    this.#uniforms.buffer.destroy();
    this.#checks.dispose();
  }

  readonly #endBurst = (): void => {
    this.#submit();
    this.#scheduled = this.#compiled = false;
    this.#maxWeight = WEIGHT.first;
  };

  #begin(): GPUCommandEncoder {
    if (!this.#scheduled) queueMicrotask(this.#endBurst);
    this.#scheduled = true;
    return (this.#encoder ??= this.gpu.createCommandEncoder());
  }

  #count(commands: number): void {
    this.health.check();
    if (this.#backlog.enqueued - this.#backlog.done >= MAX_BACKLOG) {
      const reason = `${MAX_BACKLOG} GPU commands are waiting. Let them finish now and then, with await rt.sync().`;
      throw new OpyardError('LIMIT', reason);
    }
    this.#backlog.enqueued += commands;
  }

  async #mark(): Promise<void> {
    const marked = (this.#backlog.marked = this.#backlog.enqueued);
    await this.#queue.onSubmittedWorkDone();
    this.#backlog.done = Math.max(marked, this.#backlog.done);
  }

  #encode(command: Command, failures: PendingFailure[]): void {
    // A write goes straight to the queue, and would overtake the batch.
    if (command.kind === 'write' && command.memories[0].batch === this.#id) this.#submit();
    const work = workOfCommand(command);
    if (this.#work > 0 && this.#work + work > this.maxWork) this.#submit();
    this.#admit(command, failures);
    this.#work += work;
    if (command.kind === 'dispatch') this.#dispatch(command, failures);
    else if (command.kind === 'write') this.write(command);
    else encodeTransfer(this.encoder, command);
    if (command.kind !== 'write') for (const memory of command.memories) memory.batch = this.#id;
    if (++this.#weight >= this.#maxWeight && !this.held) {
      this.#maxWeight = Math.min(WEIGHT.most, 2 * this.#maxWeight);
      this.#submit();
    }
  }

  /** Starts a new batch if this command cannot join the present one. */
  #admit(command: Command, failures: PendingFailure[]): void {
    const unchecked: (PendingFailure | GpuMemory)[] = [];
    if (command.kind === 'dispatch') {
      const { pipeline, pending, signature } = command.shader;
      if (pipeline && pending && !pending.passed) unchecked.push(pending);
      const full = !this.#uniforms.hasRoom(signature.uniformBytes);
      if (full || this.#checks.full) this.#submit();
      if (full) this.#uniforms.reset();
    }
    for (const memory of command.memories) {
      if (memory.borrowed || memory.exposed) unchecked.push(memory);
      if (memory.pending && !memory.pending.passed) unchecked.push(memory.pending);
    }
    for (const each of unchecked) if (each instanceof PendingFailure) failures.push(each);
    if (command.kind === 'write' || unchecked.length + this.#unchecked.length === 0) return;
    if (unchecked.length !== this.#unchecked.length || unchecked.some((each) => !this.#unchecked.includes(each)))
      this.#submit();
    this.#unchecked = unchecked;
    if (unchecked.length > 0) failures.push(this.#accepted());
  }

  #accepted(): PendingFailure {
    if (this.#acceptance) return this.#acceptance.pending;
    let settle!: (failure: OpyardError | undefined) => void;
    const pending = new PendingFailure(new Promise((resolve) => (settle = resolve)));
    this.#acceptance = { pending, settle };
    return pending;
  }

  #dispatch(dispatch: Dispatch, failures: PendingFailure[]): void {
    const { shader, windows, words, grid } = dispatch;
    const group = (dispatch.group ??= this.#groups.get(dispatch, this.#unchecked.length > 0));
    const pass = (this.#pass ??= this.encoder.beginComputePass());
    const { checks, uniformBytes } = shader.signature;
    const offset = this.#uniforms.place(words, uniformBytes, checks ? this.#checks.next : undefined);
    if (checks) failures.push(this.#checks.add(dispatch));
    // Each call into WebGPU costs about a microsecond, so state that is set already is not set again.
    if (this.#pipeline !== shader.pipeline) pass.setPipeline((this.#pipeline = shader.pipeline));
    if (this.#group !== group || this.#offsets[0] !== offset) {
      this.#offsets[0] = offset;
      pass.setBindGroup(0, (this.#group = group), this.#offsets);
    }
    pass.dispatchWorkgroups(grid[0], grid[1], grid[2]);
    for (const { size } of windows) this.#weight += size / WEIGHT.bytes;
  }

  /** Hands the queue a write. */
  write({ memories: [memory], at, bytes }: Command & { kind: 'write' }): void {
    const write = () => this.#queue.writeBuffer(memory.buffer, at, bytes as Uint8Array<ArrayBuffer>);
    if (memory.pending?.passed) write();
    else void this.health.watch(['validation'], write);
  }
}
