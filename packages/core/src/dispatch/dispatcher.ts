import { OpyardError, blame, describeValue } from '@opyard/compiler';
import type { BufferArgs } from '../contract/buffer-args.js';
import type { CallOptions } from '../contract/call-types.js';
import { holdsCallback } from '../contract/config.js';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import type { AttachedDevice } from '../memory/attached-device.js';
import type { Registry } from '../registry/registry.js';
import { checkKeys } from '../tensor/options.js';
import { Tensor } from '../tensor/tensor.js';
import { checkOutputs, infer, type Inference } from './inference.js';
import { describeCall, type Resolution } from './resolution.js';
import { noKernel, selectKernel, type Request } from './selection.js';
import { SignatureCache, type Signature } from './signature-cache.js';
import { planStandIns } from './stand-ins.js';

/** The options of a call. */
export const OPTION_KEYS = ['kernel', 'device'];

/** Resolves a call to a device, output layouts and a kernel. Only a new signature consults the registry. */
export class Dispatcher {
  readonly attached = new Map<string, AttachedDevice<Device>>();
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

  attachedDevice(type: string): AttachedDevice<Device> {
    const place = this.attached.get(type);
    if (place) return place;
    this.checkOpen();
    const why = this.missing.get(type) ?? `It has: ${[...this.attached.keys()].join(', ')}.`;
    throw new OpyardError('NO_DEVICE', `This runtime has no ${describeValue(type)} device. ${why}`);
  }

  function(target: string | AnyFunction): AnyFunction {
    this.checkOpen();
    return this.registry.function(target);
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

  /** Validates a call and gives what a kernel is chosen for. */
  request(fn: AnyFunction, inputs: BufferArgs, config: unknown, device: string, pinned?: string): Request & Inference {
    return { fn, device, inputs, pinned, preferred: this.preferred, ...infer(fn, inputs.args, config) };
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
      const place = this.attachedDevice(device);
      checkPlace(place, inputs, 'Input');
      if (outputs) checkPlace(place, outputs, 'Output');
      const request = this.request(fn, inputs, given, device, pinned);
      const { config, layouts } = request;
      if (outputs) checkOutputs(outputs, layouts);
      const { kernel, declined } = selectKernel(this.registry, request, place.device);
      if (!kernel) throw noKernel(this.registry, request, declined, [...this.attached.keys()]);
      const standIns = planStandIns(kernel.handles, place.device.alignment, inputs, outputs, layouts);
      return { fn, config, layouts, place, kernel, standIns, launch: undefined, planned: undefined };
    } catch (error) {
      throw blame(error, describeCall(fn.name, inputs, device), 'BAD_ARGUMENT');
    }
  }
}

/** The device of the first tensor among some arguments. */
export function deviceOf({ args }: BufferArgs): string | undefined {
  for (let i = 0; i < args.length; i++) {
    const value = args[i]?.value;
    if (value instanceof Tensor) return value.device;
  }
  return undefined;
}

function checkPlace(place: AttachedDevice, { args }: BufferArgs, side: string): void {
  args.forEach((arg, i) => {
    const actual = arg?.value instanceof Tensor ? arg.value.storage.place : place;
    if (actual.runtime !== place.runtime) {
      throw new OpyardError(
        'DEVICE_MISMATCH',
        `${side} ${i} belongs to another runtime. Read it and make it anew here.`,
      );
    }
    if (actual !== place) {
      throw new OpyardError(
        'DEVICE_MISMATCH',
        `${side} ${i} is on the ${actual.type}. Move it with .to('${place.type}').`,
      );
    }
  });
}
