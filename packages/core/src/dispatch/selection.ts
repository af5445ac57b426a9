import { OpyardError, type TensorSpec } from '@opyard/compiler';
import type { BufferArgs } from '../contract/buffer-args.js';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import type { Kernel } from '../contract/kernel.js';
import type { Registry } from '../registry/registry.js';

/** A kernel that was passed over, and why. */
export interface Declined {
  readonly kernel: string;
  readonly reason: string;
}

/** What a kernel is chosen for. */
export interface Request {
  readonly fn: AnyFunction;
  readonly device: string;
  readonly inputs: BufferArgs;
  readonly layouts: readonly TensorSpec[];
  readonly config: object;
  /** Only kernels of this name may run. */
  readonly pinned: string | undefined;
  /** Only these kernels may run. */
  readonly among?: readonly Kernel[];
  /** Kernels of this name come first. */
  readonly preferred: string | undefined;
}

/** The first kernel that accepts: preferred, then by priority, then the device's own, then the last registered. */
export function selectKernel(
  registry: Registry,
  request: Request,
  on: Device,
): { kernel?: Kernel; declined: Declined[] } {
  const { fn, device, inputs, config, pinned, preferred } = request;
  const candidates = (request.among ?? [...registry.kernels(fn, 'any'), ...registry.kernels(fn, device)])
    .toReversed()
    .sort((a, b) => Number(b.name === preferred) - Number(a.name === preferred) || b.priority - a.priority);
  const args = inputs.args.map((arg) => arg ?? undefined);
  const declined: Declined[] = [];
  const sparse = args.some((arg) => arg?.sparse);
  const has = (other: AnyFunction) => registry.kernels(other, device).length > 0;
  const offer = { ...on.traits, device: on, outputs: request.layouts, has };
  const ask = (kernel: Kernel) => {
    if (pinned !== undefined && pinned !== kernel.name) return `'${pinned}' is pinned`;
    if (sparse && !kernel.handles.sparse) return 'it takes no sparse matrix';
    return kernel.accepts ? kernel.accepts(args, config, offer) : true;
  };
  for (const kernel of candidates) {
    const answer = ask(kernel);
    if (answer === true) return { kernel, declined };
    declined.push({ kernel: kernel.name, reason: answer || 'it does not accept the call' });
  }
  return { declined };
}

/** The error for a call that no kernel takes, with the way out. */
export function noKernel(registry: Registry, request: Request, declined: Declined[], devices: string[]): OpyardError {
  const { fn, device, pinned } = request;
  const reasons = declined.map(({ kernel, reason }) => ` '${kernel}' declined: ${reason}.`).join('');
  const elsewhere = devices
    .filter((type) => type !== device)
    .map((type) => ({ type, names: registry.kernels(fn, type).map((kernel) => kernel.name) }))
    .filter(({ names }) => names.length > 0);
  const others = elsewhere.map(({ type, names }) => `${type} (${names.join(', ')})`).join(', ');
  const wayOut =
    others && ` It has: ${others}. Move the inputs with .to('${elsewhere[0]!.type}'), or use callAnywhere.`;
  const wanted = pinned === undefined ? 'kernel' : `kernel named '${pinned}'`;
  return new OpyardError('NO_KERNEL', `${fn.name} has no ${device} ${wanted} for this call.${reasons}${wayOut}`);
}
