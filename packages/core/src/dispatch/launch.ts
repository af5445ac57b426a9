import type { BufferArgs } from '../contract/buffer-args.js';
import type { KernelContext } from '../contract/kernel.js';
import type { Dispatcher } from './dispatcher.js';
import type { Resolution } from './resolution.js';

/** A chain of forwarding kernels that is longer than this is run step by step, which finds one that never ends. */
const MAX_LINKS = 16;
const DOES_MORE = Symbol('a kernel that does more than forward');

/** The call that a forwarding kernel makes, learnt without making it. Undefined if the kernel does anything else. */
function forwarded(
  dispatcher: Dispatcher,
  own: Resolution,
  inputs: BufferArgs,
  outputs: BufferArgs,
): Resolution | undefined {
  const { kernel, config, place } = own;
  if (!kernel.forwards || own.standIns || kernel.device !== 'any') return undefined;
  const count = inputs.size + outputs.size;
  let next: Resolution | undefined;
  const more = () => {
    throw DOES_MORE;
  };
  const calc: KernelContext['calc'] = (target, args, results, given) => {
    if (next || args !== inputs || results !== outputs || inputs.size + outputs.size !== count) more();
    next = dispatcher.resolve(target, inputs, outputs, given, undefined, place.type);
  };
  const offered = { config, device: place.device };
  const plan = kernel.plan && (own.planned ??= { plan: kernel.plan(inputs, outputs, offered) }).plan;
  const service: KernelContext['service'] = (identifier) => dispatcher.registry.container.get(identifier);
  try {
    const result: unknown = kernel.calc(inputs, outputs, {
      ...offered,
      plan,
      calc,
      service,
      call: more,
      empty: more,
      tensor: more,
    });
    if (!(result instanceof Promise)) return next;
    result.catch(() => {});
  } catch (error) {
    if (error !== DOES_MORE) throw error;
  }
  return undefined;
}

/** Follows forwarding kernels to the one that does the work, so that a warm Add is one trip to Map's kernel. */
export function launchOf(
  dispatcher: Dispatcher,
  call: Resolution,
  inputs: BufferArgs,
  outputs: BufferArgs,
): Resolution {
  let last = call;
  for (let links = 0; links < MAX_LINKS; links++) {
    const next = last.launch ? undefined : forwarded(dispatcher, last, inputs, outputs);
    if (!next) return last.launch ?? last;
    last = next;
  }
  return call;
}
