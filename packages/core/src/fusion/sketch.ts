// Runs a recorded function without computing anything, and without memory, to learn the launches that it comes to.
import { ownViews, type BufferArg, type BufferArgs } from '../contract/buffer-args.js';
import type { Executor } from '../dispatch/executor.js';
import { RunContext } from '../dispatch/kernel-context.js';
import { launchOf } from '../dispatch/launch.js';
import { userCallOf, type Resolution, type UserCall } from '../dispatch/resolution.js';
import type { Scope } from '../dispatch/scope.js';
import { runOnStandIns } from '../dispatch/stand-ins.js';
import type { Storage } from '../memory/storage.js';
import { Copy } from '../primitives/copy.js';
import { Tensor } from '../tensor/tensor.js';
import { stepOf, type Step } from './step.js';

const MAX_DEPTH = 64;

/** The steps of a function, down to the devices' own kernels. */
export class Sketch {
  readonly steps: Step[] = [];
  /** The storages of the tensors that it made. They have no memory yet. */
  readonly made = new Set<Storage>();
  readonly #written = new Set<Storage>();
  #calls: UserCall[] = [];
  #count = 0;
  #depth = 0;

  constructor(private readonly executor: Executor) {}

  /** Runs `work`, during which no memory can be reached. */
  draw<Result>(work: () => Result): Result {
    const { executor } = this;
    const places = [...executor.dispatcher.attached.values()];
    for (const place of places) place.sealed = true;
    executor.tracer = (...args) => this.#trace(...args);
    try {
      return work();
    } finally {
      executor.tracer = undefined;
      for (const place of places) place.sealed = false;
    }
  }

  /** Notes a write of host data. */
  write(tensor: Tensor, bytes: Uint8Array): void {
    this.steps.push({ reads: [], writes: [tensor.slice()], calls: [], bytes: bytes.slice() });
    this.#written.add(tensor.storage);
  }

  #trace(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Scope): void {
    if (this.#depth === 0) this.#calls = [userCallOf(call, inputs, this.#count++)];
    const launch = (call.launch ??= launchOf(this.executor.dispatcher, call, inputs, outputs));
    if (launch.kernel.device !== 'any' || !this.#open(launch, inputs, outputs, caller))
      this.steps.push(stepOf({ call, inputs: ownViews(inputs), outputs: ownViews(outputs) }, this.#calls));
    for (const { tensor } of outputs.all) this.#written.add(tensor.storage);
  }

  /** Notes the calls of a portable kernel. One that touches memory, or fails, stays whole: it will do so when it runs. */
  #open(launch: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Scope): boolean {
    if (this.#depth === MAX_DEPTH) return false;
    const { executor, steps } = this;
    const [outer, before] = [executor.running, steps.length];
    const context = (executor.running = new RunContext(launch, caller, executor));
    const calc = (args: BufferArgs, results: BufferArgs) => {
      context.prepare(args, results);
      if (!launch.kernel.handles.wholeOutput) for (const output of results.all) this.#zero(output, args, context);
      const result: unknown = launch.kernel.calc(args, results, context);
      if (result instanceof Promise) throw result.catch(() => {});
    };
    this.#depth++;
    try {
      if (launch.standIns) runOnStandIns(launch.standIns, context.scope, inputs, outputs, calc);
      else calc(inputs, outputs);
      return true;
    } catch {
      steps.length = before;
      return false;
    } finally {
      this.#depth--;
      executor.running = outer;
      context.close();
    }
  }

  #zero(output: BufferArg, inputs: BufferArgs, context: RunContext): void {
    const { tensor, mode } = output;
    if (mode === 'add' || (this.made.has(tensor.storage) && !this.#written.has(tensor.storage))) return;
    if (inputs.all.some(({ value }) => value instanceof Tensor && value.sharesStorage(tensor))) return;
    context.calc(Copy, [context.empty([], tensor.dtype).broadcastTo(tensor.shape)], [output]);
  }
}
