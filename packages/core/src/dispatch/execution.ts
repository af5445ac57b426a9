import { OpyardError, blame } from '../errors.js';
import type { Workspace } from '../runtime/workspace.js';
import { Tensor } from '../tensor/tensor.js';
import { BufferArgs, type BufferArg } from './buffer-args.js';
import { describeCall, type Resolution } from './dispatcher.js';
import { RunContext } from './kernel-context.js';
import { runStaged } from './staging.js';
import { Verdict } from './verdict.js';

const MAX_NESTING = 64;

/** Runs resolved calls, and keeps track of what their outputs' content depends on. */
export class Executor {
  /** While true, kernels are planned but only portable ones run, so all is compiled and nothing computed. */
  rehearsing = false;
  #depth = 0;

  run(resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs, caller: Workspace): void {
    const context = new RunContext(resolution, caller);
    try {
      if (++this.#depth > MAX_NESTING) {
        throw new OpyardError(
          'LIMIT',
          `Kernels nest more than ${MAX_NESTING} calls deep. Does one call its own Function?`,
        );
      }
      if (!resolution.staging) this.#calc(resolution, inputs, outputs, context);
      else
        runStaged(resolution.staging, context.scope, inputs, outputs, (i, o) => this.#calc(resolution, i, o, context));
    } catch (error) {
      throw blame(error, describeCall(resolution.fn.name, inputs, resolution.residence.type), 'KERNEL_FAILED');
    } finally {
      context.close();
      const { verdicts } = resolution.residence.device;
      if (--this.#depth === 0 && verdicts?.length) verdicts.length = 0;
    }
  }

  #calc(resolution: Resolution, inputs: BufferArgs, outputs: BufferArgs, context: RunContext): void {
    const { kernel, residence } = resolution;
    if (kernel.device !== 'any' && residence.device.context) Object.assign(context, residence.device.context(inputs));
    if (kernel.plan) context.plan = (resolution.planned ??= { plan: kernel.plan(inputs, outputs, context) }).plan;
    if (this.rehearsing && kernel.device !== 'any') return;

    let inherited: Verdict | undefined;
    for (const input of inputs.args) {
      if (input?.value instanceof Tensor) inherited = Verdict.both(inherited, input.value.storage.verdict);
      else if (input) input.materialize = (arg) => context.scope.tensor(arg.scalar!, { dtype: arg.dtype });
    }
    const args = outputs.args as BufferArg[];
    const wereBlank = args.map((output) => prepareOutput(output, kernel.handles.wholeOutput, inputs, context));
    const { verdicts } = residence.device;
    const earlier = verdicts?.length ?? 0;
    try {
      const result: unknown = kernel.calc(inputs, outputs, context);
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new OpyardError(
          'KERNEL_FAILED',
          `The calc of kernel '${kernel.name}' is async, but calls are synchronous.`,
        );
      }
    } catch (error) {
      // Zeroing is lazy, so a kernel that failed before it wrote has left its outputs as they were.
      args.forEach(({ tensor }, i) => {
        if (!tensor.disposed && tensor.whole) tensor.storage.blank = wereBlank[i]!;
      });
      throw error;
    }

    for (let i = earlier; i < (verdicts?.length ?? 0); i++) {
      const call = describeCall(resolution.fn.name, inputs, residence.type);
      const named = verdicts![i]!.failure.then((failure) => failure && blame(failure, call, failure.code));
      inherited = Verdict.both(inherited, new Verdict(named));
    }
    for (const { tensor, mode } of args) {
      const { storage } = tensor;
      storage.verdict = mode === 'assign' && tensor.whole ? inherited : Verdict.both(storage.verdict, inherited);
    }
  }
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
  if (
    output.mode === 'add' ||
    inputs.args.some((input) => input?.value instanceof Tensor && input.value.sharesStorage(tensor))
  ) {
    return blank;
  }
  if (tensor.whole) {
    storage.blank = !written;
  } else if (!written && !blank) {
    context.calc('Copy', [context.empty([], tensor.dtype).broadcastTo(tensor.shape)], [output]);
  }
  return blank;
}
