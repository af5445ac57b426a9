import { OpyardError, blame, bytesOfArray, checkShape, describeValue, formatSpec, partsOf } from '@opyard/compiler';
import { sizeOf, type Layout, type Scalar, type Shape } from '@opyard/compiler';
import { BufferArgs, type Arguments } from '../contract/buffer-args.js';
import type { Untyped } from '../contract/code-types.js';
import type {
  CalcOptions,
  CallConfig,
  CallOptions,
  CallTarget,
  ConfigFor,
  InputsFor,
  OutputsFor,
} from '../contract/call-types.js';
import type { Device } from '../contract/device.js';
import type { AnyFunction } from '../contract/function.js';
import { OPTION_KEYS, type Dispatcher } from '../dispatch/dispatcher.js';
import type { Executor } from '../dispatch/executor.js';
import { describeCall } from '../dispatch/resolution.js';
import type { Scope } from '../dispatch/scope.js';
import { Recorder } from '../graph/recorder.js';
import type { AttachedDevice } from '../memory/attached-device.js';
import { Copy } from '../primitives/copy.js';
import { createSparse, type SparseOptions } from '../sparse/create.js';
import type { SparseMatrix } from '../sparse/sparse-matrix.js';
import { encode, type HostData } from '../tensor/host-data.js';
import { MatrixHandle } from '../tensor/matrix-handle.js';
import { checkKeys, checkOptions, layoutOf, type StorageOptions, type TensorOptions } from '../tensor/options.js';
import { Tensor } from '../tensor/tensor.js';
import { writeStored } from '../tensor/transfer.js';
import { callAnywhere } from './call-anywhere.js';
import { tensorsByStorage, tensorsIn } from '../graph/reachable.js';
import { tidyUp } from './tidy.js';

/** Makes tensors and calls Functions: the runtime itself, or a scope that frees what was made through it. */
export class Workspace {
  /** @internal */
  readonly dispatcher: Dispatcher;
  /** @internal */
  readonly executor: Executor;
  readonly #parent: Workspace | undefined;
  readonly #device: string | undefined;
  #made: Tensor[] | undefined;
  #compactAt = 1024;
  #closed = false;

  /** @internal */
  constructor(executor: Executor, parent?: Workspace, device?: string) {
    this.dispatcher = executor.dispatcher;
    this.executor = executor;
    this.#parent = parent;
    this.#device = device;
  }

  /** A tensor with a copy of the data. Plain numbers give float32, bigints int64, and a typed array its own type. */
  tensor(data: HostData, options: TensorOptions = {}): Tensor {
    const { stored, dtype, shape: found } = encode(data, checkOptions(options).dtype);
    const parts = partsOf(dtype);
    const nested = found.length > parts;
    const shape = checkShape(options.shape ?? (parts === 2 ? complexShape(found) : found));
    if (sizeOf(shape) * parts !== stored.length) {
      const reason = `${formatSpec({ dtype, shape })} holds ${sizeOf(shape) * parts} values, but the data has ${stored.length}.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    const tensor = this.zeros(shape, { ...options, dtype });
    if (nested && options.order === 'F') {
      using rows = this.tensor(data, { ...options, order: 'C' });
      this.copy(rows, tensor);
    } else {
      writeStored(options.order === 'F' ? tensor.T : tensor, bytesOfArray(stored));
    }
    return tensor;
  }

  /** A tensor of zeros, float32 unless told. */
  zeros(shape: Shape, options: StorageOptions = {}): Tensor {
    return this.#allocate(Tensor, this.#attachedDevice(options), layoutOf(shape, options));
  }

  /** A zeroed matrix, float32 unless told. */
  matrix(height: number, width: number, options: StorageOptions = {}): MatrixHandle {
    return this.#allocate(MatrixHandle, this.#attachedDevice(options), layoutOf([height, width], options));
  }

  /** A sparse matrix with a copy of the data, for MatMul and SampledMatMul. Its structure is validated. */
  sparse(options: SparseOptions): SparseMatrix {
    return createSparse(this, options);
  }

  /** For device authors: a tensor over memory in the device's own form. Disposing it calls the device's `free`. */
  wrap(memory: unknown, shape: Shape, options: StorageOptions = {}): Tensor {
    const place = this.#attachedDevice(options);
    const layout = layoutOf(shape, options);
    const tensor = new Tensor(this, place.hold(memory, layout.bytes, false), layout, true);
    tensor.storage.allocation.layout = layout;
    this.adopt(tensor);
    return tensor;
  }

  /** Calls a Function, by name or handle, and returns its outputs in new tensors. */
  call<
    const Target extends CallTarget,
    const Inputs extends InputsFor<Target> = InputsFor<Target>,
    Constants = unknown,
    Sizes = unknown,
    Signature extends string = string,
    Loaded = Untyped,
  >(
    target: Target,
    inputs: Inputs,
    config?: CallConfig<Target, Inputs, Constants, Sizes, Signature, Loaded>,
    options?: CallOptions,
  ): OutputsFor<Target> {
    const args = BufferArgs.from(inputs as Arguments);
    const resolution = this.dispatcher.resolve(target, args, undefined, config, options, this.defaultDevice);
    const { layouts, place } = resolution;
    const tensors = Array<Tensor>(layouts.length);
    let made = 0;
    try {
      for (; made < layouts.length; made++)
        tensors[made] = this.#allocate(Tensor, place, layouts[made]!, resolution.fn.name);
      this.executor.run(resolution, args, BufferArgs.from(tensors), this);
    } catch (error) {
      for (const tensor of tensors.slice(0, made)) tensor.dispose();
      if (made === layouts.length) throw error;
      throw blame(error, describeCall(resolution.fn.name, args, resolution.place.type), 'OUT_OF_MEMORY');
    }
    return tensors as OutputsFor<Target>;
  }

  /** As `call`, but copies the inputs to a device that has a kernel, and the outputs back to the first input's. */
  async callAnywhere<const Target extends CallTarget>(
    target: Target,
    inputs: InputsFor<Target>,
    config?: ConfigFor<Target>,
    options: CallOptions = {},
  ): Promise<OutputsFor<Target>> {
    return (await callAnywhere(this, target, inputs as Arguments, config, options)) as OutputsFor<Target>;
  }

  /** Calls a Function into given outputs, where null stands for an unwanted one. */
  calc<
    const Target extends CallTarget,
    const Inputs extends Arguments,
    Constants = unknown,
    Sizes = unknown,
    Signature extends string = string,
    Loaded = Untyped,
  >(
    target: Target,
    inputs: Inputs,
    outputs: Arguments,
    config?: CallConfig<Target, Inputs, Constants, Sizes, Signature, Loaded> | object,
    options?: CalcOptions,
  ): void {
    const args = BufferArgs.from(inputs);
    let results = BufferArgs.from(outputs);
    if (options !== undefined) {
      const { mode, ...rest } = checkKeys(options, [...OPTION_KEYS, 'mode']);
      if (mode !== undefined) results = results.args.reduce((all, arg) => all.addArg(arg, mode), new BufferArgs());
      options = rest;
    }
    const resolution = this.dispatcher.resolve(target, args, results, config, options, this.defaultDevice);
    this.executor.run(resolution, args, results, this);
  }

  /** Runs `work`, then frees every tensor made through its argument, except those that it returns. */
  scope<Result>(work: (scope: Workspace) => Result | Promise<Result>): Promise<Result> {
    const { recorder } = this;
    const done = this.#scoped(work, recorder);
    // The recording reports the failure, since the recorded function cannot wait for this.
    if (recorder) done.catch(() => {});
    return done;
  }

  /** Runs `work`, which may not wait, then frees every tensor made meanwhile, except those that it returns. */
  tidy<Result>(work: () => Result): Result {
    if (typeof work !== 'function') {
      throw new OpyardError('BAD_ARGUMENT', `tidy takes a function that makes calls, not ${describeValue(work)}.`);
    }
    const { executor } = this;
    const outer = executor.tidying;
    const { made } = (executor.tidying = { made: [], within: executor.running });
    let returned: Tensor[] = [];
    try {
      const result = work();
      if (isThenable(result)) {
        result.then(undefined, () => {});
        throw new OpyardError('BAD_ARGUMENT', 'tidy cannot take an async function. Use rt.scope for that.');
      }
      returned = tensorsIn(result);
      return result;
    } finally {
      executor.tidying = outer;
      for (const owner of tidyUp(made, returned)) owner.home.adopt(owner);
    }
  }

  async #scoped<Result>(work: (scope: Workspace) => Result | Promise<Result>, recorder?: Recorder): Promise<Result> {
    if (typeof work !== 'function') {
      throw new OpyardError('BAD_ARGUMENT', `scope takes a function of the scope, not ${describeValue(work)}.`);
    }
    const scope = this.open(this.#device);
    try {
      // Work that never waits is cleaned up at once, so a scope also serves in a busy loop or a recording.
      const returned = work(scope);
      const result = isThenable(returned) ? await returned : returned;
      scope.close(tensorsIn(result));
      return result;
    } catch (error) {
      if (recorder) recorder.failure ??= { error };
      throw error;
    } finally {
      scope.close();
    }
  }

  /** @internal */
  get root(): Workspace {
    return this.#parent?.root ?? this;
  }

  /** @internal */
  get current(): Scope {
    return this.executor.running?.scope ?? this;
  }

  /** @internal */
  get inKernel(): boolean {
    return this.executor.running !== undefined;
  }

  /** @internal */
  get recorder(): Recorder | undefined {
    const { observer } = this.executor;
    return observer instanceof Recorder ? observer : undefined;
  }

  /** @internal */
  apply(target: string | AnyFunction, inputs: readonly (Tensor | Scalar)[], config?: object, output?: Tensor): Tensor {
    if (!output) return this.call(target as string, inputs, config)[0];
    this.calc(target, inputs, [output], config);
    return output;
  }

  /** @internal */
  copy(tensor: Tensor, output?: Tensor): Tensor {
    return this.apply(Copy, [tensor], undefined, output);
  }

  /** @internal The device of what is not told otherwise. */
  get defaultDevice(): string {
    return this.#device ?? 'cpu';
  }

  /** @internal */
  open(device: string | undefined): Workspace {
    return new Workspace(this.executor, this, device);
  }

  /** @internal Frees what was made here, except the owners of `kept`, which pass to the parent. */
  close(kept?: readonly Tensor[]): void {
    const made = this.#made;
    this.#made = undefined;
    this.#closed = true;
    if (!made) return;
    const keptByStorage = kept && tensorsByStorage(kept);
    for (const tensor of made) {
      const returned = tensor.disposed ? undefined : keptByStorage?.get(tensor.storage);
      if (!returned || returned.every((each) => each !== tensor && each.owner === true)) tensor.dispose();
      else this.adopt(tensor);
      // The caller cannot reach the owner of a view that comes back alone, so disposing that view must free it.
      if (returned?.length === 1 && returned[0] !== tensor && returned[0]!.owner !== true) returned[0]!.owner = tensor;
    }
  }

  /** @internal Takes charge of a tensor. A scope that has ended passes it on. */
  adopt(tensor: Tensor): void {
    const { tidying, running } = this.executor;
    if (tidying && tidying.within === running) tidying.made.push(tensor);
    if (!this.#parent) return;
    if (this.#closed) return this.#parent.adopt(tensor);
    if ((this.#made ??= []).push(tensor) < this.#compactAt) return;
    this.#made = this.#made.filter((each) => !each.disposed);
    this.#compactAt = 1024 + 2 * this.#made.length;
  }

  #attachedDevice(options: StorageOptions): AttachedDevice<Device> {
    return this.dispatcher.attachedDevice(checkOptions(options).device ?? this.defaultDevice);
  }

  #allocate<Made extends Tensor>(
    Class: new (...args: ConstructorParameters<typeof Tensor>) => Made,
    place: AttachedDevice<Device>,
    layout: Layout,
    maker?: string,
  ): Made {
    if (!this.executor.running) place.admit(layout.bytes);
    const storage = this.recorder?.allocate(place, layout.bytes) ?? place.allocate(layout.bytes);
    storage.allocation.layout = layout;
    storage.allocation.maker = maker;
    const tensor = new Class(this, storage, layout, true);
    this.adopt(tensor);
    return tensor;
  }
}

const isThenable = (value: unknown): value is Promise<unknown> =>
  typeof (value as Promise<unknown>)?.then === 'function';

/** Complex data is flat and interleaved, or nested with [real, imaginary] pairs innermost. */
function complexShape(found: Shape): Shape {
  if (found.length === 1 && found[0]! % 2 === 0) return [found[0]! / 2];
  if (found.at(-1) === 2) return found.slice(0, -1);
  throw new OpyardError('SHAPE_MISMATCH', 'Complex data comes as [real, imaginary] pairs, nested or interleaved.');
}
