import { OpyardError, broadcast, formatSpec, reinterpreted, reshaped, resolveShape, sliced } from '@opyard/compiler';
import { transposed } from '@opyard/compiler';
import type { AxisSlice, DType, Layout, Scalar, Shape, TensorSpec, TypedArray, ViewOptions } from '@opyard/compiler';
import type { Storage } from '../memory/storage.js';
import type { Home } from './home.js';
import { checkNestable, nest, type HostData, type Nested } from './host-data.js';
import type { ArrayOf } from './known-dtype.js';
import { viewOf } from './known-views.js';
import { checkKeys } from './options.js';
import { copyTo, read, write, writeAsync } from './transfer.js';

/** The options of `sum`, `min`, `max` and `mean`. */
export interface ReduceOptions {
  readonly axis?: number | readonly number[];
  readonly keepDims?: boolean;
  /** For `sum` and `mean`: the dtype to accumulate in. */
  readonly dtype?: DType;
}

/** A reduction as a method: it gives a tensor, writes into one, or fills a typed array. */
export interface ReduceMethod {
  (options?: ReduceOptions & { readonly out?: Tensor }): Tensor;
  <Out extends TypedArray>(options: ReduceOptions & { readonly out: Out }): Promise<Out>;
}

const inShape = (layout: Layout, shape: Shape) => reshaped(layout, resolveShape(layout, shape));

const VIEW_KEYS = ['dtype', 'shape', 'byteOffset'];

/** An array of one dtype on one device, or a view of one. */
export class Tensor implements TensorSpec, Disposable {
  readonly #storage: Storage;
  #disposed = false;
  #home: Home;
  /** @internal False for a view. A view that has come out of a scope alone has its owner here, and disposes that. */
  owner: boolean | Tensor;

  /** @internal */
  constructor(home: Home, storage: Storage, layout: Layout, owner: boolean) {
    this.#home = home;
    this.#storage = storage;
    this.layout = layout;
    this.owner = owner;
  }

  /** Shape, strides, offset and dtype as one immutable value. */
  readonly layout: Layout;

  get shape(): Shape {
    return this.layout.shape;
  }
  get dtype(): DType {
    return this.layout.dtype;
  }
  /** The distance between neighbours along each axis, in elements. */
  get strides(): readonly number[] {
    return this.layout.strides;
  }
  /** The place of the first element in the storage, in elements. */
  get offset(): number {
    return this.layout.offset;
  }
  get size(): number {
    return this.layout.size;
  }
  /** The type of the device that holds the data. */
  get device(): string {
    return this.#storage.place.type;
  }
  /** True once this handle, its owner or its runtime has been disposed. */
  get disposed(): boolean {
    return this.#disposed || !this.#storage.live;
  }

  /** @internal Where the results of this tensor's methods belong. Inside a kernel they are its temporaries. */
  get home(): Home {
    return this.#home.current;
  }
  set home(home: Home) {
    this.#home = home;
  }
  /** @internal */
  get storage(): Storage {
    const storage = this.#storage;
    // `disposed`, written out: a call asks this several times.
    if (!this.#disposed && !storage.freed && storage.place.open) return storage;
    throw new OpyardError('DISPOSED', `This ${formatSpec(this)} tensor has been disposed.`);
  }
  /** @internal True when writing every element overwrites the entire storage. */
  get whole(): boolean {
    return this.layout.bytes === this.#storage.bytes && (this.layout.contiguous || !this.layout.repeats);
  }
  /** The device's own handle to the storage, for that device's kernels. */
  get memory(): unknown {
    return this.storage.memory;
  }
  /** Whether two tensors are views of one allocation. */
  sharesStorage(other: Tensor): boolean {
    return this.#storage === other.#storage;
  }

  /** The elements in row-major order: bool as Uint8Array, half precision as Float32Array, complex interleaved. */
  read(): Promise<TypedArray>;
  /** The same, typed for the dtype that the tensor is known to have. Any other is `DTYPE_MISMATCH`. */
  read<Known extends DType>(dtype: Known): Promise<ArrayOf<Known>>;
  /** Fills `into`, converting as Cast does. */
  read<Into extends TypedArray>(into: Into): Promise<Into>;
  read(into?: TypedArray | DType): Promise<TypedArray> {
    return read(this, into);
  }
  /** The elements in nested arrays; a bare value for shape `[]`. */
  async toArray(): Promise<Nested> {
    checkNestable(this);
    return nest(await this.read(), this.shape, this.dtype);
  }
  /** Overwrites every element, from flat row-major or nested data. */
  write(data: HostData): void {
    write(this, data);
  }
  /** As `write`, but faster for large uploads. Leave `data` alone until it resolves: then the values land. */
  writeAsync(data: HostData): Promise<void> {
    return writeAsync(this, data);
  }
  /** A copy on the given device. */
  to(device: string): Promise<Tensor> {
    return copyTo(this, device);
  }
  /** A row-major copy on the same device. */
  copy(): Tensor {
    return this.home.copy(this);
  }

  /** The same elements under another shape, where one length may be -1. Copies only if it must. */
  reshape(shape: Shape): Tensor {
    const layout = viewOf(inShape, this.layout, shape);
    if (layout) return this.viewAs(layout);
    const { type: device } = this.storage.place;
    const copy = this.home.zeros(resolveShape(this.layout, shape), { dtype: this.dtype, device });
    this.home.copy(this, copy.reshape(this.shape));
    return copy;
  }
  /** A view with its axes in the given order; reversed if none is given. */
  transpose(axes?: readonly number[]): Tensor {
    return this.viewAs(viewOf(transposed, this.layout, axes));
  }
  get T(): Tensor {
    return this.transpose();
  }
  /** A view that repeats the elements to fill `shape`. */
  broadcastTo(shape: Shape): Tensor {
    return this.viewAs(viewOf(broadcast, this.layout, shape));
  }
  /** A view of a part. Per axis: an index, `[start, stop, step]`, or null for all. */
  slice(...slices: readonly AxisSlice[]): Tensor {
    return this.viewAs(viewOf(sliced, this.layout, slices));
  }
  /** The same bytes as another dtype or shape; never a copy. */
  view(options: ViewOptions = {}): Tensor {
    return this.viewAs(reinterpreted(this.layout, checkKeys(options, VIEW_KEYS)));
  }

  get sum(): ReduceMethod {
    return this.#reduction('Sum');
  }
  get min(): ReduceMethod {
    return this.#reduction('Min');
  }
  get max(): ReduceMethod {
    return this.#reduction('Max');
  }
  get mean(): ReduceMethod {
    return this.#reduction('Mean');
  }
  add(other: Tensor | Scalar): Tensor {
    return this.#call('Add', [this, other]);
  }
  subtract(other: Tensor | Scalar): Tensor {
    return this.#call('Subtract', [this, other]);
  }
  multiply(other: Tensor | Scalar): Tensor {
    return this.#call('Multiply', [this, other]);
  }
  divide(other: Tensor | Scalar): Tensor {
    return this.#call('Divide', [this, other]);
  }
  cast(dtype: DType): Tensor {
    return this.#call('Cast', [this], { dtype });
  }

  /** Ends this handle. On the last owner, frees the memory and ends all views. Safe to repeat. */
  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    if (typeof this.owner === 'object') this.owner.dispose();
    else if (this.owner && --this.#storage.owners === 0) this.#storage.free();
  }
  /** Another owner of the same elements. The memory lives until every owner is disposed. No scope or `tidy` frees it. */
  retain(): Tensor {
    const owner = new Tensor(this.#home, this.storage, this.layout, true);
    this.#storage.owners++;
    if (this.#home.inKernel) this.home.adopt(owner);
    return owner;
  }
  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return `Tensor ${formatSpec(this)} on ${this.device}${this.disposed ? ' (disposed)' : ''}`;
  }
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  /** @internal */
  viewAs(layout: Layout): Tensor {
    return new Tensor(this.#home, this.storage, layout, false);
  }

  #call(name: string, inputs: readonly (Tensor | Scalar)[], config?: object): Tensor {
    return this.home.apply(name, inputs, config);
  }

  #reduction(name: string): ReduceMethod {
    const fill = async (config: ReduceOptions, out: TypedArray) => {
      using result = this.#call(name, [this], config);
      return await result.read(out);
    };
    return (({ out, ...config }: ReduceOptions & { out?: Tensor | TypedArray } = {}) => {
      if (out === undefined) return this.#call(name, [this], config);
      if (!(out instanceof Tensor)) return fill(config, out);
      return this.home.apply(name, [this], config, out);
    }) as ReduceMethod;
  }
}
