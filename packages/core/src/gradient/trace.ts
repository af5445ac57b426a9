// Runs a portable kernel without computing anything, to learn the calls that it comes to.
import { OpyardError } from '@opyard/compiler';
import { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { KernelContext } from '../contract/kernel.js';
import type { Executor } from '../dispatch/executor.js';
import type { Resolution } from '../dispatch/resolution.js';
import { selectKernel } from '../dispatch/selection.js';
import { planStandIns, runOnStandIns } from '../dispatch/stand-ins.js';
import { PRIMITIVES } from './primitives.js';

/** A call of a primitive, or of a Function that has a gradient of its own. Its tensors last as long as the running kernel. */
export interface TracedCall {
  readonly fn: AnyFunction;
  readonly config: object;
  readonly inputs: readonly (BufferArg | null)[];
  readonly outputs: readonly (BufferArg | null)[];
}

const MAX_DEPTH = 64;

/** The calls of a Function's portable kernel, with those of other portable kernels in place of their Functions. */
export function trace(
  executor: Executor,
  root: Omit<TracedCall, 'inputs' | 'outputs'>,
  given: BufferArgs,
  results: BufferArgs,
): TracedCall[] {
  const { dispatcher } = executor;
  const running = executor.running!;
  const { scope, device } = running;
  const calls: TracedCall[] = [];
  let depth = 0;

  function expand({ fn, config }: typeof root, inputs: BufferArgs, outputs: BufferArgs): boolean {
    const request = dispatcher.request(fn, inputs, config, device.info.type);
    const { kernel } = selectKernel(dispatcher.registry, { ...request, portable: true }, device);
    if (!kernel) return false;
    if (++depth > MAX_DEPTH)
      throw new OpyardError('LIMIT', `Kernels nest more than ${MAX_DEPTH} calls deep. Does one call its own Function?`);
    const calc = (args: BufferArgs, into: BufferArgs) => {
      for (const arg of args.all) arg.executor = executor;
      const { call, calc: inner, empty, tensor, service } = running;
      const context: KernelContext<object, unknown> = {
        config: request.config,
        device,
        call,
        calc: inner,
        empty,
        tensor,
        service,
        plan: undefined,
      };
      kernel.calc(args, into, { ...context, plan: kernel.plan?.(args, into, context) });
    };
    const standIns = planStandIns(kernel.handles, device.alignment, inputs, outputs, request.layouts);
    if (standIns) runOnStandIns(standIns, scope, inputs, outputs, calc);
    else calc(inputs, outputs);
    depth--;
    return true;
  }

  const kept = ({ args }: BufferArgs) =>
    args.map((arg) => (!arg || arg.isScalar || arg.sparse ? arg : new BufferArg(arg.tensor.retain(), arg.mode)));
  executor.tracer = ({ fn, config }: Resolution, inputs, outputs) => {
    const isLeaf = PRIMITIVES.has(fn) || (fn.gradient !== undefined && !fn.derived);
    if (isLeaf || !expand({ fn, config }, inputs, outputs))
      calls.push({ fn, config, inputs: kept(inputs), outputs: kept(outputs) });
  };
  try {
    if (expand(root, given, results)) return calls;
  } finally {
    executor.tracer = undefined;
  }
  throw new OpyardError(
    'NO_KERNEL',
    `The gradient of ${root.fn.name} is derived from its portable kernel, but none takes this call. Add one for the device 'any'.`,
  );
}
