import { OpyardError, blame, checkDType, checkShape, describeValue, formatSpec, isScalar } from '@opyard/compiler';
import type { DType, Scalar, TensorSpec } from '@opyard/compiler';
import type { Container } from 'inversify';
import { BufferArgs, type Arguments } from '../contract/buffer-args.js';
import type { CallOptions, CallTarget, ConfigFor } from '../contract/call-types.js';
import { copyOfConfig, parseConfig } from '../contract/config.js';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import { kernel } from '../contract/kernel.js';
import { jsonSchemaOf } from '../contract/schema.js';
import { Dispatcher } from '../dispatch/dispatcher.js';
import { Executor } from '../dispatch/executor.js';
import { infer } from '../dispatch/inference.js';
import { describeCall } from '../dispatch/resolution.js';
import { selectKernel, type Declined } from '../dispatch/selection.js';
import { derive } from '../gradient/derive.js';
import { Profile } from '../graph/profile.js';
import { Profiler } from '../graph/profiler.js';
import { Recording, type RecordOptions } from '../graph/recording.js';
import { AttachedDevice, type LiveTensor, type MemoryUse } from '../memory/attached-device.js';
import type { DeviceInfo } from '../memory/device-memory.js';
import type { Plugin } from '../registry/plugin.js';
import { Registry } from '../registry/registry.js';
import { checkKeys } from '../tensor/options.js';
import { ConfiguredFunction } from './configured-function.js';
import { Workspace } from './workspace.js';

/** What a {@link Runtime} is made from. */
export interface RuntimeParts {
  readonly plugins: readonly Plugin[];
  readonly prefer?: string | undefined;
  readonly parent?: Container | undefined;
  /** For each device type that could not be had, why. */
  readonly missing?: Readonly<Record<string, string>>;
}

/** What `describe` says of a Function. It is plain JSON. */
export interface Description {
  readonly name: string;
  readonly doc: string;
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  readonly dtypes?: readonly DType[];
  readonly gradient?: string | readonly string[];
  /** The config, as JSON Schema. */
  readonly config: Record<string, unknown>;
  readonly kernels: readonly { readonly name: string; readonly device: string; readonly priority: number }[];
}

/** Which kernel a call would run, and which ranked higher but declined. */
export interface Explanation {
  readonly device: string;
  readonly kernel: string;
  readonly declined: readonly Declined[];
}

type ByDevice<Use> = Record<string, Use> & Record<'cpu' | 'gpu', Use>;

/** A registry of Functions with the devices that run them. `createRuntime` makes one. */
export class Runtime extends Workspace implements AsyncDisposable {
  #closing: Promise<void> | undefined;

  constructor({ plugins, prefer, parent, missing = {} }: RuntimeParts) {
    const user = { use: (plugin: Plugin) => this.use(plugin), unuse: (plugin: Plugin) => this.unuse(plugin) };
    const derivedKernel = (gradient: AnyFunction) =>
      kernel(gradient, 'any', {
        name: 'derived',
        handles: { wholeOutput: true },
        calc: (inputs, outputs) => derive(this.executor, gradient.derivedFrom!, inputs, outputs),
      });
    super(new Executor(new Dispatcher(new Registry(user, derivedKernel, parent), prefer)));
    for (const [type, why] of Object.entries(missing)) this.dispatcher.missing.set(type, why);
    for (const plugin of plugins) this.use(plugin);
  }

  /** The devices that tensors can live on. */
  get devices(): DeviceInfo[] {
    return this.#devices.map((device) => device.info);
  }

  /** For each built-in device type that this runtime lacks, why. */
  get missingDevices(): Record<string, string> {
    return Object.fromEntries(this.dispatcher.missing);
  }

  /** The inversify container that holds the Functions, kernels and devices. */
  get container(): Container {
    return this.dispatcher.registry.container;
  }

  /** The device of a type. */
  device(type: string): Device {
    return this.dispatcher.attachedDevice(type).device;
  }

  /** Loads a plug-in. */
  use(plugin: Plugin): void {
    const { registry, attached, missing } = this.dispatcher;
    this.dispatcher.checkOpen();
    registry.load(plugin);
    try {
      const devices = Object.keys(plugin.devices).map(
        (type) => new AttachedDevice(checkDevice(registry.device(type), type), this),
      );
      for (const place of devices) {
        attached.set(place.type, place);
        missing.delete(place.type);
      }
    } catch (error) {
      registry.unload(plugin);
      throw blame(error, `The plug-in '${plugin.name}'`, 'NO_DEVICE');
    }
    this.dispatcher.invalidate();
  }

  /** Unloads a plug-in. Tensors on its devices count as disposed. */
  unuse(plugin: Plugin): void {
    this.dispatcher.registry.unload(plugin);
    this.dispatcher.invalidate();
    for (const type of Object.keys(plugin.devices)) void this.#detach(type)?.dispose?.();
  }

  /** The names of all Functions, sorted. */
  functions(): string[] {
    return this.dispatcher.registry.names();
  }

  /** A Function's declaration and kernels. */
  describe(target: CallTarget): Description {
    const fn = this.dispatcher.function(target);
    const { name, doc, inputs, outputs, dtypes, gradient, config } = fn;
    const kernels = ['any', ...this.dispatcher.attached.keys()]
      .flatMap((type) => this.dispatcher.registry.kernels(fn, type))
      .map(({ name, device, priority }) => ({ name, device, priority }));
    const optional = { ...(dtypes && { dtypes }), ...(gradient?.length ? { gradient } : {}) };
    return structuredClone({ name, doc, inputs, outputs, ...optional, config: jsonSchemaOf(config), kernels });
  }

  /** The shapes and dtypes that a call would give, with no data and no device. */
  infer(target: CallTarget, inputs: readonly (TensorSpec | Scalar | null)[], config?: object): TensorSpec[] {
    const fn = this.dispatcher.function(target);
    let call = fn.name;
    try {
      if (!Array.isArray(inputs)) {
        throw new OpyardError(
          'BAD_ARGUMENT',
          `infer takes an array of { shape, dtype }, not ${describeValue(inputs)}.`,
        );
      }
      const specs = inputs.map((input) =>
        isScalar(input)
          ? BufferArgs.from([input]).at(0)
          : input && { shape: checkShape(input.shape), dtype: checkDType(input.dtype), sparse: input.sparse },
      );
      call = describeCall(
        fn.name,
        specs.map((spec) => spec && formatSpec(spec)),
      );
      return infer(fn, specs, config).layouts.map(({ shape, dtype }) => ({ shape: [...shape], dtype }));
    } catch (error) {
      throw blame(error, call, 'BAD_ARGUMENT');
    }
  }

  /** Which kernel a call would run. It runs nothing. */
  explain(target: CallTarget, inputs: Arguments, config?: object, options?: CallOptions): Explanation {
    const args = BufferArgs.from(inputs);
    const { fn, place, kernel } = this.dispatcher.resolve(target, args, undefined, config, options, 'cpu');
    const request = this.dispatcher.request(fn, args, config, place.type, options?.kernel);
    const { declined } = selectKernel(this.dispatcher.registry, request, place.device);
    return { device: place.type, kernel: kernel.name, declined };
  }

  /** A Function with its config, to call into given outputs. A suffix, as in 'Sum-GPU', pins the device. */
  create<const Target extends CallTarget>(target: Target, config?: ConfigFor<Target>, options: CallOptions = {}) {
    const [, base, suffix] = (typeof target === 'string' && /^(.+)-(CPU|GPU)$/.exec(target)) || [];
    const fn = this.dispatcher.function(base ?? target);
    const { name, config: schema } = fn;
    const device = suffix?.toLowerCase() ?? options.device;
    try {
      if (device !== undefined) this.dispatcher.attachedDevice(device);
      parseConfig(schema, config ?? {});
    } catch (error) {
      throw blame(error, name, 'BAD_CONFIG');
    }
    return new ConfiguredFunction(this, fn.shadowable ? fn : name, copyOfConfig(config) as object | undefined, {
      ...options,
      device,
    });
  }

  /** Runs `work` once, and keeps its calls and writes so that they can be replayed on new data, with no resolving. */
  record<Result>(work: () => Result, options: RecordOptions = {}): Recording<Result> {
    return new Recording(this.executor, this, work, options);
  }

  /** Runs `work`, and gives the time of each call that this runtime makes until it is done. */
  async profile<Result>(work: () => Result | Promise<Result>): Promise<Profile<Result>> {
    const { executor } = this;
    if (typeof work !== 'function') {
      throw new OpyardError('BAD_ARGUMENT', `profile takes a function that makes calls, not ${describeValue(work)}.`);
    }
    if (this.recorder)
      throw new OpyardError('BAD_ARGUMENT', 'A profile cannot begin inside a recording. Profile its replay.');
    if (executor.observer) throw new OpyardError('BAD_ARGUMENT', 'A profile is being taken. Await it first.');
    const profiler = (executor.observer = new Profiler());
    let result;
    try {
      result = await work();
    } finally {
      executor.observer = undefined;
    }
    await this.sync();
    return new Profile(result, await profiler.finish());
  }

  /** The live tensors on each device. Views do not count. */
  memory(options?: { readonly details?: false }): ByDevice<MemoryUse>;
  /** The same, with a list of those tensors, the largest first. */
  memory(options: { readonly details: true }): ByDevice<MemoryUse & { live: LiveTensor[] }>;
  memory(options: { readonly details?: boolean } = {}): ByDevice<MemoryUse> {
    const { details } = checkKeys(options, ['details']);
    const useOf = (place?: AttachedDevice) => ({
      ...(place?.use ?? { tensors: 0, bytes: 0 }),
      ...(details && { live: place?.list() ?? [] }),
    });
    const uses = Array.from(this.dispatcher.attached, ([type, place]) => [type, useOf(place)] as const);
    return { cpu: useOf(), gpu: useOf(), ...Object.fromEntries(uses) };
  }

  /** Submits the work that has been enqueued. */
  flush(): void {
    for (const device of this.#devices) device.flush?.();
  }

  /** Resolves when all enqueued work is done. */
  async sync(): Promise<void> {
    await Promise.all(this.#devices.map(async (device) => device.sync?.()));
  }

  /** Frees all tensors, threads and devices. Safe to repeat. */
  async dispose(): Promise<void> {
    this.dispatcher.disposed = true;
    this.dispatcher.invalidate();
    await (this.#closing ??= this.#closeAll());
  }
  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  get #devices(): Device[] {
    return Array.from(this.dispatcher.attached.values(), ({ device }) => device);
  }

  /** The CPU goes last, since another device may still be reading into its memory, which the next runtime reuses. */
  async #closeAll(): Promise<void> {
    const devices = Array.from(this.dispatcher.attached.keys(), (type) => this.#detach(type)!);
    const close = (addressable: boolean) =>
      Promise.all(devices.filter((device) => 'bytes' in device === addressable).map(async (each) => each.dispose?.()));
    await close(false).finally(() => close(true));
  }

  #detach(type: string): Device | undefined {
    const place = this.dispatcher.attached.get(type);
    this.dispatcher.attached.delete(type);
    place?.close();
    return place?.device;
  }
}

function checkDevice(device: Device, type: string): Device {
  const lacking = (['allocate', 'free', 'clear', 'write', 'read'] as const).filter((key) => !device?.[key]);
  if (lacking.length === 0 && device.info?.type === type) return device;
  const needs = lacking.length ? lacking.join(', ') : `info: { type: '${type}', name }`;
  throw new OpyardError('NO_DEVICE', `Its '${type}' device needs ${needs}.`);
}
