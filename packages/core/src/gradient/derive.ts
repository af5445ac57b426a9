// The kernel of a derived gradient: it traces the forward kernel, runs the calls whose results it needs, and goes back.
import { OpyardError, isInexact, kindOf } from '@opyard/compiler';
import { BufferArg, BufferArgs } from '../contract/buffer-args.js';
import type { AnyFunction } from '../contract/function.js';
import { gradientsOf, inputOfShapeKey, wiringOf } from '../contract/gradients.js';
import type { Executor } from '../dispatch/executor.js';
import type { Storage } from '../memory/storage.js';
import { Copy } from '../primitives/copy.js';
import type { Tensor } from '../tensor/tensor.js';
import { Adjoints, type Caller } from './adjoints.js';
import { PRIMITIVES, type Step } from './primitives.js';
import { trace, type TracedCall } from './trace.js';

const tensorsOf = (args: TracedCall['inputs']) => args.flatMap((arg) => (arg && !arg.isScalar ? arg.tensor : []));
const refusal = (what: string) =>
  new OpyardError(
    'BAD_CODE',
    `No gradient can be derived through ${what}. Write the gradient as a Function of its own, and name it in 'gradient'.`,
  );

/** Takes the gradients of a call's outputs back through the Functions that its declaration names. */
function throughDeclared(
  executor: Executor,
  { fn, config, inputs, outputs }: TracedCall,
  { seeds, wanted, give, context }: Step<unknown>,
): void {
  const left = new Set(wanted);
  for (const name of gradientsOf(fn)) {
    const gradient = executor.dispatcher.registry.gradient(fn, name);
    const wiring = wiringOf(fn, gradient);
    if (typeof wiring === 'string') throw new OpyardError('BAD_ARGUMENT', wiring);
    if (!wiring.outputs.some((input) => left.has(input))) continue;
    const args = wiring.inputs.flatMap((wire, k) => {
      if (!wire) return null;
      const weights = outputs.map((output, i) => seeds[i] ?? (output && context.empty(output.shape, output.dtype)));
      const list = { weight: weights, input: inputs, output: outputs }[wire.from];
      return gradient.inputs[k]!.startsWith('...') ? list.slice(wire.index) : (list[wire.index] ?? null);
    });
    const keys = Object.keys((gradient.config as { shape?: object }).shape ?? {});
    const entries = keys.map((key) => [
      key,
      key in config ? (config as Record<string, unknown>)[key] : inputs[inputOfShapeKey(fn, wiring, key)]?.shape,
    ]);
    context
      .call(gradient, args, Object.fromEntries(entries.filter(([, value]) => value !== undefined)))
      .forEach((result, k) => {
        const input = wiring.outputs[k] ?? wiring.outputs.at(-1)! + k + 1 - wiring.outputs.length;
        if (left.delete(input)) give(input, result);
      });
  }
  if (left.size > 0) throw refusal(`${fn.name}, which has no gradient for its input ${[...left][0]}`);
}

/** The calls that lead from `moving` to `reached`, the last first. Both grow to hold the storages in between. */
function between(calls: readonly TracedCall[], moving: Set<Storage>, reached: Set<Storage>): TracedCall[] {
  const smooth = (args: TracedCall['inputs']) =>
    tensorsOf(args).flatMap(({ dtype, storage }) => (isInexact(dtype) ? storage : []));
  const onward = calls.filter(({ inputs, outputs }) => {
    const moves = [...smooth(inputs), ...smooth(outputs)].some((storage) => moving.has(storage));
    if (moves) for (const storage of smooth(outputs)) moving.add(storage);
    return moves;
  });
  return onward.reverse().filter(({ inputs, outputs }) => {
    const counts = smooth(outputs).some((storage) => reached.has(storage));
    if (counts) for (const storage of smooth(inputs)) reached.add(storage);
    return counts;
  });
}

/** Runs the forward calls whose results the way back reads. */
function recompute(executor: Executor, calls: readonly TracedCall[], back: readonly TracedCall[]): void {
  const readsOutputs = ({ fn }: TracedCall) =>
    gradientsOf(fn).some((name) =>
      executor.dispatcher.registry.gradient(fn, name).inputs.some((input) => fn.outputs.includes(input)),
    );
  const needed = new Set(
    back
      .flatMap((call) => tensorsOf([...call.inputs, ...(readsOutputs(call) ? call.outputs : [])]))
      .map(({ storage }) => storage),
  );
  const run = calls.toReversed().filter(({ inputs, outputs }) => {
    const isNeeded = tensorsOf(outputs).some(({ storage }) => needed.has(storage));
    if (isNeeded) for (const { storage } of tensorsOf(inputs)) needed.add(storage);
    return isNeeded;
  });
  for (const { fn, inputs, outputs, config } of run.reverse()) executor.running!.calc(fn, inputs, outputs, config);
}

function checkTraced(forward: AnyFunction, calls: readonly TracedCall[], results: readonly Tensor[]): void {
  const read = new Set<Storage>();
  for (const { fn, inputs, outputs } of calls) {
    for (const { storage } of tensorsOf(inputs)) read.add(storage);
    if (tensorsOf(outputs).some(({ storage }) => read.has(storage)))
      throw refusal(`a call of ${fn.name} that overwrites a tensor which has been read`);
  }
  const written = new Set(calls.flatMap(({ outputs }) => tensorsOf(outputs)).map(({ storage }) => storage));
  if (
    results.some(({ storage, size, dtype }) => size > 0 && isInexact(dtype) && !written.has(storage)) &&
    calls.length === 0
  )
    throw refusal(`the kernel of ${forward.name}, which makes no call`);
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
  );
  checkTraced(forward, calls, results);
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
    const found = outputs.map((output) =>
      output && isInexact(output.dtype) ? adjoints.of(output.tensor)?.reshape(output.shape) : undefined,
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
      (PRIMITIVES.get(fn) ?? ((each) => throughDeclared(executor, call, each)))(step);
    for (const output of overwritten) adjoints.forget(output!.tensor);
  }
  gradients.all.forEach(({ tensor }, i) => {
    const input = inputs[i];
    if (!input || input.isScalar || kindOf(input.dtype) !== 'float' || !adjoints.of(input.tensor))
      adjoints.clear(tensor);
  });
}
