// Every call passes through here. Until the engine optimises it, `for...of` costs more than a small kernel does, so the
// loops on this path count.
import { OpyardError, blame } from '@opyard/compiler';
import type { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import { PendingFailure } from '../memory/pending-failure.js';
import type { Tensor } from '../tensor/tensor.js';
import type { Dispatcher } from './dispatcher.js';
import { RunContext } from './kernel-context.js';
import { attributed, handOn, pendingIn } from './late-failures.js';
import { launchOf } from './launch.js';
import { describeResolved, type Resolution } from './resolution.js';
import type { Scope } from './scope.js';
import { runOnStandIns } from './stand-ins.js';
import { finishZeroing, undoZeroing, zeroOutput } from './zeroing.js';

const MAX_NESTING = 64;

/** What is told of calls: a recording, or a profile. It must call `run` once. */
export interface Observer {
  observe(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, nested: boolean, run: () => void): void;
}

/** Runs resolved calls. */
export class Executor {
  /** While true, all is compiled and nothing computed: a device's own kernels only plan, unless it has dry runs. */
  compileOnly = false;
  /** The context of the innermost kernel that is running. */
  running: RunContext | undefined;
  observer: Observer | undefined;
  /** While a kernel is traced, what gets its calls in place of their running. */
  tracer: ((call: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Scope) => void) | undefined;
  /** While `rt.tidy` runs: what has been made, and the kernel that it was called in, if any. */
  tidying: { readonly made: Tensor[]; readonly within: RunContext | undefined } | undefined;
  #depth = 0;

  constructor(readonly dispatcher: Dispatcher) {}

  run(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Scope): void {
    if (this.tracer) return this.tracer(call, inputs, outputs, caller);
    const { verdicts: pending } = call.place.device;
    try {
      if (this.observer && !this.compileOnly) this.#observe(this.observer, call, inputs, outputs, caller);
      else this.#run(call, inputs, outputs, caller);
    } finally {
      if (pending?.length && !this.running) pending.length = 0;
    }
  }

  // Apart from `run`, which would otherwise allocate this closure's variables on every call.
  #observe(observer: Observer, call: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Scope): void {
    observer.observe(call, inputs, outputs, this.running !== undefined, () => this.#run(call, inputs, outputs, caller));
  }

  #run(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Scope): void {
    const outer = this.running;
    let context: RunContext | undefined;
    try {
      if (++this.#depth > MAX_NESTING) {
        throw new OpyardError(
          'LIMIT',
          `Kernels nest more than ${MAX_NESTING} calls deep. Does one call its own Function?`,
        );
      }
      const launch = (call.launch ??= launchOf(this.dispatcher, call, inputs, outputs));
      context = this.running = new RunContext(launch, caller, this);
      if (launch.standIns) this.#calcOnStandIns(call, inputs, outputs, context);
      else this.#calc(call, inputs, outputs, context);
    } catch (error) {
      throw blame(error, describeResolved(call, inputs), 'KERNEL_FAILED');
    } finally {
      this.#depth--;
      this.running = outer;
      context?.close();
    }
  }

  #calcOnStandIns(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, context: RunContext): void {
    runOnStandIns(call.launch!.standIns!, context.scope, inputs, outputs, (i, o) => this.#calc(call, i, o, context));
  }

  #calc(call: Resolution, inputs: BufferArgs, outputs: BufferArgs, context: RunContext): void {
    const { kernel } = call.launch!;
    const { device } = call.place;
    const results = outputs.args as BufferArg[];
    let pending = pendingIn(inputs);
    const earlier = device.verdicts?.length ?? 0;
    context.prepare(inputs, outputs);
    if (this.compileOnly && kernel.device !== 'any' && !device.rehearse) return;

    const wereBlank = Array<boolean>(results.length);
    for (let i = 0; i < results.length; i++)
      wereBlank[i] = zeroOutput(results[i]!, kernel.handles.wholeOutput, inputs, context);
    try {
      const result: unknown = kernel.calc(inputs, outputs, context);
      if (result instanceof Promise) refuseAsync(result, kernel.name);
    } catch (error) {
      undoZeroing(results, wereBlank);
      throw error;
    }
    if (!this.compileOnly) finishZeroing(results);
    if (device.verdicts && device.verdicts.length > earlier) {
      pending = PendingFailure.both(pending, attributed(device.verdicts.slice(earlier), namer(call, inputs)));
    }
    handOn(pending, results);
  }
}

// Apart from `#calc`, which would otherwise allocate this closure's variables on every call.
function namer(call: Resolution, inputs: BufferArgs): () => string {
  const args = [...inputs.args];
  return () => describeResolved(call, args);
}

function refuseAsync(result: Promise<unknown>, name: string): never {
  result.catch(() => {});
  throw new OpyardError('KERNEL_FAILED', `The calc of kernel '${name}' is async, but calls are synchronous.`);
}
