// Runs a portable kernel without computing anything, to learn the calls that it comes to.
import { OpyardError, isInexact, type Layout } from '@opyard/compiler';
import { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { KernelContext } from '../contract/kernel.js';
import type { Executor } from '../dispatch/executor.js';
import type { Resolution } from '../dispatch/resolution.js';
import { selectKernel } from '../dispatch/selection.js';
import { planStandIns, runOnStandIns } from '../dispatch/stand-ins.js';
import type { Storage } from '../memory/storage.js';
import { Copy } from '../primitives/copy.js';
import type { Tensor } from '../tensor/tensor.js';
import { PRIMITIVES } from './primitives.js';

/** A call that is not traced further. Its tensors last as long as the running kernel. */
export interface TracedCall {
  readonly fn: AnyFunction;
  readonly config: object;
  readonly inputs: readonly (BufferArg | null)[];
  readonly outputs: readonly (BufferArg | null)[];
  readonly layouts: readonly Layout[];
}

type Root = Pick<TracedCall, 'fn' | 'config'>;

const MAX_DEPTH = 64;

/** The error for a kernel that no gradient is derived from. */
export const refusal = (what: string): OpyardError =>
  new OpyardError(
    'BAD_CODE',
    `No gradient can be derived through ${what}. Write the gradient as a Function of its own, and name it in 'gradient'.`,
  );

const onHost = () => refusal("a kernel that reads or writes a tensor's memory on the host");

/** The tensors among some arguments. */
export const tensorsOf = (args: TracedCall['inputs']): Tensor[] =>
  args.flatMap((arg) => (arg && !arg.isScalar ? arg.tensor : []));

/** The storages of the tensors that can have a gradient. */
export const smoothIn = (args: TracedCall['inputs']): Storage[] =>
  tensorsOf(args).flatMap(({ dtype, storage }) => (isInexact(dtype) ? storage : []));

/**
 * The calls of a Function's portable kernel. Those that a gradient may pass through are traced in turn, down to primitives
 * and to Functions whose gradients are written. `moving` grows to hold every storage of floats that depends on it.
 */
export function trace(
  executor: Executor,
  root: Root,
  given: BufferArgs,
  results: BufferArgs,
  moving: Set<Storage>,
): TracedCall[] {
  const { dispatcher } = executor;
  const { registry } = dispatcher;
  const running = executor.running!;
  const { scope, device } = running;
  const calls: TracedCall[] = [];
  const [sealed, written] = [new Set<Storage>(), new Set<Storage>()];
  let depth = 0;

  // The calls run later or never, so the host would meet their tensors at the wrong time, and unseen.
  function seal(storage: Storage): void {
    storage.sealed = onHost;
    sealed.add(storage);
  }

  function expand({ fn, config }: Root, inputs: BufferArgs, outputs: BufferArgs): boolean {
    const request = dispatcher.request(fn, inputs, config, device.info.type);
    // Another plug-in's kernel is there for speed, and may use what nothing is derived through.
    const kernel =
      selectKernel(registry, { ...request, among: registry.ownKernels(fn) }, device).kernel ??
      selectKernel(registry, { ...request, among: registry.kernels(fn, 'any') }, device).kernel;
    if (!kernel) return false;
    if (++depth > MAX_DEPTH)
      throw new OpyardError('LIMIT', `Kernels nest more than ${MAX_DEPTH} calls deep. Does one call its own Function?`);
    const calc = (args: BufferArgs, into: BufferArgs) => {
      for (const arg of args.all) arg.executor = executor;
      const { call, calc: inner, empty, tensor, service } = running;
      // Such a kernel counts on an output that starts as zeros.
      for (const output of kernel.handles.wholeOutput ? [] : into.all) {
        const { mode, dtype, shape, tensor: target } = output;
        const isInput = tensorsOf(args.args).some((each) => each.sharesStorage(target));
        if (mode === 'assign' && written.has(target.storage) && !isInput)
          inner(Copy, [empty([], dtype).broadcastTo(shape)], [output]);
      }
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
  const outer = executor.tracer;
  executor.tracer = ({ fn, config, layouts }: Resolution, inputs, outputs) => {
    const moves = smoothIn(inputs.args).some((storage) => moving.has(storage)) && smoothIn(outputs.args).length > 0;
    const isLeaf = !moves || PRIMITIVES.has(fn) || fn.gradient?.length === 0 || registry.hasWrittenGradient(fn);
    if (!isLeaf && expand({ fn, config }, inputs, outputs)) return;
    calls.push({ fn, config, layouts, inputs: kept(inputs), outputs: kept(outputs) });
    if (moves) for (const storage of smoothIn(outputs.args)) moving.add(storage);
    for (const { storage } of tensorsOf(outputs.args)) written.add(storage);
    for (const { storage } of tensorsOf([...inputs.args, ...outputs.args])) seal(storage);
  };
  try {
    for (const storage of moving) seal(storage);
    if (expand(root, given, results)) return calls;
  } finally {
    executor.tracer = outer;
    for (const storage of sealed) storage.sealed = undefined;
  }
  throw new OpyardError(
    'NO_KERNEL',
    `The gradient of ${root.fn.name} is derived from its portable kernel, but none takes this call. Add one for the device 'any'.`,
  );
}
