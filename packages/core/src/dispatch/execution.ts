import { OpyardError, blame } from '@opyard/compiler';
import type { Profiler } from '../runtime/profiler.js';
import type { Recorder } from '../runtime/recorder.js';
import type { Workspace } from '../runtime/workspace.js';
import { Tensor } from '../tensor/tensor.js';
import type { BufferArg, BufferArgs } from './buffer-args.js';
import { describeCall, type Resolution } from './dispatcher.js';
import { RunContext } from './kernel-context.js';
import { runStaged } from './staging.js';
import { Verdict } from './verdict.js';

const MAX_NESTING = 64;

/** Runs resolved calls, and keeps track of what their outputs' content depends on. */
export class Executor {
  /** While true, all is compiled and nothing computed: a device's own kernels only plan, unless it can rehearse. */
  rehearsing = false;
  /** The context of the innermost kernel that is running. */
  running: RunContext | undefined;
  recorder: Recorder | undefined;
  profiler: Profiler | undefined;
  #depth = 0;

  run(resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Workspace): void {
    if (this.running || this.rehearsing) return this.#run(resolution, inputs, outputs, caller);
    const { verdicts } = resolution.residence.device;
    try {
      if (this.profiler && !this.recorder) this.#profile(this.profiler, resolution, inputs, outputs, caller);
      else this.#run(resolution, inputs, outputs, caller);
      this.recorder?.called(resolution, inputs, outputs);
    } finally {
      if (verdicts?.length) verdicts.length = 0;
    }
  }

  // Apart from `run`, which would otherwise allocate this closure's variables on every call.
  #profile(profiler: Profiler, resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Workspace) {
    const { fn, kernel, residence } = resolution;
    const call = { name: fn.name, inputs: Array.from(inputs, String), kernel: kernel.name };
    profiler.time(call, residence, () => this.#run(resolution, inputs, outputs, caller));
  }

  #run(called: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Workspace): void {
    const resolution = called.shortcut ?? called;
    const outer = this.running;
    const context = (this.running = new RunContext(resolution, caller));
    try {
      if (++this.#depth > MAX_NESTING) {
        throw new OpyardError(
          'LIMIT',
          `Kernels nest more than ${MAX_NESTING} calls deep. Does one call its own Function?`,
        );
      }
      if (resolution.staging) this.#stage(resolution, inputs, outputs, context);
      else this.#calc(resolution, inputs, outputs, context);
    } catch (error) {
      throw blame(error, describeCall(resolution.fn.name, inputs, resolution.residence.type), 'KERNEL_FAILED');
    } finally {
      this.#depth--;
      this.running = outer;
      context.close();
    }
  }

  #stage(resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs, context: RunContext): void {
    runStaged(resolution.staging!, context.scope, inputs, outputs, (i, o) => this.#calc(resolution, i, o, context));
  }

  #calc(resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs, context: RunContext): void {
    const { kernel, residence } = resolution;
    const { device } = residence;
    const portable = kernel.device === 'any';
    let inherited: Verdict | undefined;
    for (const input of inputs.args) {
      if (input?.value instanceof Tensor) inherited = Verdict.both(inherited, input.value.storage.verdict);
      else if (input) input.executor = this;
    }
    context.receive(inputs, outputs);
    if (!portable && device.context) Object.assign(context, device.context(inputs));
    const earlier = device.verdicts?.length ?? 0;
    if (kernel.plan) context.plan = (resolution.planned ??= { plan: kernel.plan(inputs, outputs, context) }).plan;
    if (this.rehearsing && !portable && !device.rehearse) return;

    const args = outputs.args as BufferArg[];
    const wereBlank = Array<boolean>(args.length);
    for (let i = 0; i < args.length; i++)
      wereBlank[i] = prepareOutput(args[i]!, kernel.handles.wholeOutput, inputs, context);
    try {
      const result: unknown = kernel.calc(inputs, outputs, context);
      if (result instanceof Promise) refuseAsync(result, kernel.name);
    } catch (error) {
      restore(args, wereBlank);
      throw error;
    }

    if (device.verdicts && device.verdicts.length > earlier) {
      const call = describeCall(resolution.fn.name, inputs, residence.type);
      inherited = Verdict.both(inherited, attributed(device.verdicts.slice(earlier), call));
    }
    for (const { tensor, mode } of args) {
      const { storage } = tensor;
      // A CpuMatrix, or a buffer that was handed out, sees the memory itself, so zeroing cannot wait any longer.
      if (storage.blank && !this.rehearsing) residence.settle(storage.allocation);
      if (!inherited && !storage.verdict) continue;
      storage.verdict = mode === 'assign' && tensor.whole ? inherited : Verdict.both(storage.verdict, inherited);
    }
  }
}

/** The verdict on all of a call's work, whose failure names the call. */
export function attributed(verdicts: readonly Verdict[], call: string): Verdict | undefined {
  const all = verdicts.reduce<Verdict | undefined>((a, b) => Verdict.both(a, b), undefined);
  return all && new Verdict(all.failure.then((failure) => failure && blame(failure, call, failure.code)));
}

function refuseAsync(result: Promise<unknown>, name: string): never {
  result.catch(() => {});
  throw new OpyardError('KERNEL_FAILED', `The calc of kernel '${name}' is async, but calls are synchronous.`);
}

/** Zeroing is lazy, so a kernel that failed before it wrote has left its outputs as they were. */
function restore(outputs: readonly BufferArg[], wereBlank: readonly boolean[]): void {
  outputs.forEach(({ tensor }, i) => {
    if (!tensor.disposed && tensor.whole) tensor.storage.blank = wereBlank[i]!;
  });
}

/** Zeroes an output to assign, or spares it that if the kernel writes all of it. Returns whether it was blank. */
function prepareOutput(
  output: BufferArg,
  written: boolean | undefined,
  inputs: BufferArgs,
  context: RunContext,
): boolean {
  const { tensor } = output;
  const { storage } = tensor;
  const { blank } = storage;
  if (output.mode === 'add' || (written && !blank)) return blank;
  for (const input of inputs.args)
    if (input?.value instanceof Tensor && input.value.sharesStorage(tensor)) return blank;
  if (tensor.whole) {
    storage.blank = !written;
  } else if (!written && !blank) {
    context.calc('Copy', [context.empty([], tensor.dtype).broadcastTo(tensor.shape)], [output]);
  }
  return blank;
}
