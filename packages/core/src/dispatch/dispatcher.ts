import { OpyardError, blame, describeValue } from '@opyard/compiler';
import { holdsCallback } from '../registry/config.js';
import type { AnyFunction } from '../registry/function.js';
import type { Kernel } from '../registry/kernel.js';
import type { Registry } from '../registry/registry.js';
import { checkKeys } from '../runtime/options.js';
import type { Residence } from '../tensor/storage.js';
import { Tensor } from '../tensor/tensor.js';
import type { BufferArgs } from './buffer-args.js';
import { checkOutputs, infer, type Inference } from './inference.js';
import { noKernel, selectKernel, type Request } from './selection.js';
import { Signature, SignatureCache } from './signature-cache.js';
import { planStaging, type Staging } from './staging.js';

/** The options of one call. */
export interface CallOptions {
  /** Runs only a kernel of this name. */
  readonly kernel?: string | undefined;
  /** The device for a call with no tensor among its arguments; with tensors, they must be on it. */
  readonly device?: string | undefined;
}

/** All that a signature decides about a call. */
export interface Resolution extends Inference {
  readonly fn: AnyFunction;
  readonly residence: Residence;
  readonly kernel: Kernel;
  readonly staging: Staging | undefined;
  planned: { readonly plan: unknown } | undefined;
  /** The calls that its kernel makes with the arguments that it was given. */
  readonly forwards: Signature<Resolution>;
  /** For a kernel that only forwards, once it has: the call that it makes, under this one's name. */
  shortcut: Resolution | undefined;
}

const OPTION_KEYS = ['kernel', 'device'];

/** A call as messages show it. */
export function describeCall(name: string, inputs: Iterable<unknown>, device?: string): string {
  return `${name}(${Array.from(inputs, String).join(', ')})${device ? ` on ${device}` : ''}`;
}

/** Resolves a call to a device, output layouts and a kernel. Only a new signature consults the registry. */
export class Dispatcher {
  readonly residences = new Map<string, Residence>();
  /** Why a device type that the user might expect is missing. */
  readonly missing = new Map<string, string>();
  disposed = false;
  readonly #resolutions = new SignatureCache<Resolution>();

  constructor(
    readonly registry: Registry,
    private readonly preferred: string | undefined,
  ) {}

  /** Forgets every resolution, after the registry has changed. */
  invalidate(): void {
    this.#resolutions.clear();
  }

  checkOpen(): void {
    if (this.disposed) throw new OpyardError('DISPOSED', 'This runtime has been disposed.');
  }

  residence(type: string): Residence {
    const residence = this.residences.get(type);
    if (residence) return residence;
    this.checkOpen();
    const why = this.missing.get(type) ?? `It has: ${[...this.residences.keys()].join(', ')}.`;
    throw new OpyardError('NO_DEVICE', `This runtime has no ${describeValue(type)} device. ${why}`);
  }

  function(target: string | AnyFunction): AnyFunction {
    this.checkOpen();
    const fn = this.registry.function(typeof target === 'object' ? target?.name : target);
    if (typeof target === 'string' || target === fn) return fn;
    throw new OpyardError('UNKNOWN_FUNCTION', `This runtime's ${fn.name} is not the one that this handle declares.`);
  }

  /** `fallback` is the device if neither the options nor a tensor name one. */
  resolve(
    target: string | AnyFunction,
    inputs: BufferArgs,
    outputs: BufferArgs | undefined,
    config: unknown,
    options: CallOptions | undefined,
    fallback: string,
  ): Resolution {
    if (options !== undefined) checkKeys(options, OPTION_KEYS);
    const device = options?.device ?? deviceOf(inputs) ?? (outputs && deviceOf(outputs)) ?? fallback;
    let signature;
    try {
      signature = this.#resolutions.find(target, inputs, outputs, config, device, options?.kernel);
    } catch (error) {
      throw blame(error, describeCall(this.function(target).name, inputs, device), 'BAD_CONFIG');
    }
    return (
      signature.value ?? this.#keep(signature, this.#resolve(target, inputs, outputs, config, device, options?.kernel))
    );
  }

  /** As `resolve`, for a kernel that hands on its own arguments, whose signature need not be looked at again. */
  forward(from: Resolution, target: string | AnyFunction, inputs: BufferArgs, outputs: BufferArgs, config: unknown) {
    const signature = this.#resolutions.extend(from.forwards, target, config);
    return (
      signature.value ??
      this.#keep(signature, this.resolve(target, inputs, outputs, config, undefined, from.residence.type))
    );
  }

  /** Validates a call and gives what a kernel is chosen for. */
  request(fn: AnyFunction, inputs: BufferArgs, config: unknown, device: string, pinned?: string): Request & Inference {
    return { name: fn.name, device, inputs, pinned, preferred: this.preferred, ...infer(fn, inputs.args, config) };
  }

  #keep(signature: Signature<Resolution>, resolution: Resolution): Resolution {
    // A signature knows a function by its text, which tells kernel source apart but not closures.
    if (!holdsCallback(resolution.config)) this.#resolutions.fill(signature, resolution);
    return resolution;
  }

  #resolve(
    target: string | AnyFunction,
    inputs: BufferArgs,
    outputs: BufferArgs | undefined,
    given: unknown,
    device: string,
    pinned: string | undefined,
  ): Resolution {
    const fn = this.function(target);
    try {
      const residence = this.residence(device);
      checkResidence(residence, inputs, 'Input');
      if (outputs) checkResidence(residence, outputs, 'Output');
      const request = this.request(fn, inputs, given, device, pinned);
      const { config, layouts } = request;
      if (outputs) checkOutputs(outputs, layouts);
      const { kernel, declined } = selectKernel(this.registry, request, residence.device);
      if (!kernel) throw noKernel(this.registry, request, declined, [...this.residences.keys()]);
      const staging = planStaging(kernel.handles, residence.device.alignment, inputs, outputs, layouts);
      const forwards = new Signature<Resolution>();
      return { fn, config, layouts, residence, kernel, staging, planned: undefined, forwards, shortcut: undefined };
    } catch (error) {
      throw blame(error, describeCall(fn.name, inputs, device), 'BAD_ARGUMENT');
    }
  }
}

/** The device of the first tensor among some arguments. */
export function deviceOf(given: BufferArgs): string | undefined {
  for (const arg of given.args) if (arg?.value instanceof Tensor) return arg.value.device;
  return undefined;
}

function checkResidence(residence: Residence, { args }: BufferArgs, side: string): void {
  args.forEach((arg, i) => {
    const actual = arg?.value instanceof Tensor ? arg.value.storage.residence : residence;
    if (actual.runtime !== residence.runtime) {
      throw new OpyardError(
        'DEVICE_MISMATCH',
        `${side} ${i} belongs to another runtime. Read it and make it anew here.`,
      );
    }
    if (actual !== residence) {
      throw new OpyardError(
        'DEVICE_MISMATCH',
        `${side} ${i} is on the ${actual.type}. Move it with .to('${residence.type}').`,
      );
    }
  });
}
