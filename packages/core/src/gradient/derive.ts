// The kernel of a derived gradient: it traces the forward kernel, runs the calls whose results it needs, and goes back.
import { isInexact, kindOf } from '@opyard/compiler';
import { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import type { Executor } from '../dispatch/executor.js';
import type { Storage } from '../memory/storage.js';
import { Copy } from '../primitives/copy.js';
import { Adjoints, type Caller } from './adjoints.js';
import { readsOutputs, throughDeclared } from './declared.js';
import { PRIMITIVES, type Step } from './primitives.js';
import { checkTraced } from './refusals.js';
import { refusal, smoothIn, tensorsOf, trace, type TracedCall } from './trace.js';

/** The calls that lead from `moving` to `reached`, the last first. That grows to hold the storages in between. */
function between(calls: readonly TracedCall[], moving: Set<Storage>, reached: Set<Storage>): TracedCall[] {
  return calls.toReversed().filter(({ inputs, outputs }) => {
    const counts = smoothIn(outputs).some((storage) => reached.has(storage) && moving.has(storage));
    if (counts) for (const storage of smoothIn(inputs)) reached.add(storage);
    return counts;
  });
}

/** Runs the forward calls whose results the way back reads. */
function recompute(executor: Executor, calls: readonly TracedCall[], back: readonly TracedCall[]): void {
  const { registry } = executor.dispatcher;
  const needed = new Set(
    back
      .flatMap((call) => tensorsOf([...call.inputs, ...(readsOutputs(registry, call) ? call.outputs : [])]))
      .map(({ storage }) => storage),
  );
  const run = calls.toReversed().filter(({ inputs, outputs }) => {
    const isNeeded = tensorsOf(outputs).some(({ storage }) => needed.has(storage));
    if (isNeeded) for (const { storage } of tensorsOf(inputs)) needed.add(storage);
    return isNeeded;
  });
  for (const { fn, inputs, outputs, config } of run.reverse()) executor.running!.calc(fn, inputs, outputs, config);
}

/** Computes a derived gradient, inside its kernel. Its arguments are packed. */
export function derive(executor: Executor, forward: AnyFunction, args: BufferArgs, gradients: BufferArgs): void {
  const context = executor.running!;
  const [seeds, given] = [args.args.slice(0, forward.outputs.length), args.args.slice(forward.outputs.length)];
  const [adjoints, moving, seen] = [new Adjoints(context as Caller), new Set<Storage>(), new Set<Storage>()];
  const inputs = given.map((arg, i) => {
    if (!arg || arg.isScalar) return arg;
    // Each input needs a storage to itself, since that is what a gradient belongs to.
    const tensor = seen.has(arg.tensor.storage) ? context.call(Copy, [arg])[0] : arg.tensor;
    seen.add(tensor.storage);
    if (kindOf(tensor.dtype) === 'float') {
      moving.add(tensor.storage);
      adjoints.assign(tensor, gradients.at(i).tensor, false);
    }
    return new BufferArg(tensor);
  });
  const { layouts } = executor.dispatcher.request(
    forward,
    BufferArgs.from(inputs),
    context.config,
    context.device.info.type,
  );
  const results = layouts.map(({ shape, dtype }) => context.empty(shape, dtype));
  const calls = trace(
    executor,
    { fn: forward, config: context.config },
    BufferArgs.from(inputs),
    BufferArgs.from(results),
    moving,
  );
  checkTraced(calls, [...tensorsOf(inputs), ...results], moving);
  results.forEach((result, i) => seeds[i] && adjoints.assign(result, seeds[i].tensor, true));
  const back = between(calls, moving, new Set(results.map(({ storage }) => storage)));
  recompute(executor, calls, back);

  for (const call of back) {
    const { fn, config, inputs: own, outputs } = call;
    if (
      tensorsOf([...own, ...outputs]).some(({ dtype, storage }) => kindOf(dtype) === 'complex' && moving.has(storage))
    )
      throw refusal(`a complex tensor in ${fn.name}`);
    const overwritten = outputs.filter(
      (output) =>
        output?.mode === 'assign' &&
        calls
          .slice(0, calls.indexOf(call))
          .some((earlier) => tensorsOf(earlier.outputs).some((each) => each.sharesStorage(output.tensor))),
    );
    const found = outputs.map((output, i) =>
      output && isInexact(output.dtype) ? adjoints.of(output.tensor)?.reshape(call.layouts[i]!.shape) : undefined,
    );
    const wanted = [...own.keys()].filter(
      (i) => own[i] && !own[i].isScalar && isInexact(own[i].dtype) && moving.has(own[i].tensor.storage),
    );
    const step: Step = {
      config: config as never,
      inputs: own as BufferArg[],
      seeds: found,
      wanted,
      context: context as Caller,
      target: (input, shape) => adjoints.target(own[input]!.tensor, shape),
      give: (input, gradient) => adjoints.give(own[input]!.tensor, gradient),
    };
    if (wanted.length > 0 && found.some(Boolean))
      (PRIMITIVES.get(fn) ?? ((each) => throughDeclared(executor.dispatcher.registry, call, each)))(step);
    for (const output of overwritten) adjoints.forget(output!.tensor);
  }
  gradients.all.forEach(({ tensor }, i) => {
    const input = inputs[i];
    if (!input || input.isScalar || kindOf(input.dtype) !== 'float' || !adjoints.of(input.tensor))
      adjoints.clear(tensor);
  });
}
