import { Layout, OpyardError, bytesOf, describeValue, formatSpec, isScalar, partsOf } from '@opyard/compiler';
import { storageArrayOf, typeOfScalar } from '@opyard/compiler';
import type { DType, Scalar, Shape, TensorSpec, TypedArray, WeakType } from '@opyard/compiler';
import type { MatrixTypes } from '../extensions.js';
import { SparseMatrix } from '../sparse/sparse-matrix.js';
import { expectDType, type StoredArray } from '../tensor/known-dtype.js';
import type { TensorMaker } from '../tensor/home.js';
import { Tensor } from '../tensor/tensor.js';

/** What a call does to an output: overwrite it, or add its result to it. */
export type ArgMode = 'assign' | 'add';

/** What can stand for one argument: a tensor, a sparse matrix, a scalar, something over a tensor, or null for none. */
export type Argument = Tensor | SparseMatrix | Scalar | BufferArg | { readonly tensor: Tensor } | null | undefined;

/** A call's arguments, as BufferArgs or as a plain array. */
export type Arguments = BufferArgs | readonly Argument[];

const SCALAR_LAYOUTS = {
  number: new Layout('float32', []),
  bigint: new Layout('int64', []),
  boolean: new Layout('bool', []),
};

/** One argument of a call: a tensor, or for an input also a scalar or a sparse matrix. */
export class BufferArg implements TensorSpec {
  readonly layout: Layout;
  readonly weak?: WeakType;
  /** The tensor or the scalar. */
  readonly value: Tensor | Scalar;
  /** The matrix, for a sparse argument. Only a kernel with `handles: { sparse: true }` gets one. */
  readonly sparse: SparseMatrix | undefined;
  /** @internal Knows the kernel that is running, which can give a scalar a tensor. */
  executor: { readonly running: { readonly scope: TensorMaker } | undefined } | undefined;

  constructor(
    value: Tensor | SparseMatrix | Scalar,
    readonly mode: ArgMode = 'assign',
  ) {
    if (value instanceof Tensor) {
      this.value = value;
      this.layout = value.layout;
    } else if (value instanceof SparseMatrix) {
      this.sparse = value;
      this.value = value.values;
      this.layout = value.layout;
    } else {
      this.value = value;
      this.layout = SCALAR_LAYOUTS[typeof value as keyof typeof SCALAR_LAYOUTS];
      if (typeof value !== 'boolean') this.weak = typeOfScalar(value) as WeakType;
    }
  }

  get shape(): Shape {
    return this.layout.shape;
  }
  get dtype(): DType {
    return this.layout.dtype;
  }
  get size(): number {
    return this.layout.size;
  }
  get strides(): readonly number[] {
    return this.layout.strides;
  }
  /** The type of the tensor's device; undefined for a scalar. */
  get device(): string | undefined {
    return this.value instanceof Tensor ? this.value.device : undefined;
  }
  get isScalar(): boolean {
    return !(this.value instanceof Tensor);
  }
  /** The value of a scalar argument; undefined for a tensor. */
  get scalar(): Scalar | undefined {
    return this.value instanceof Tensor ? undefined : this.value;
  }

  /** The tensor. Inside a kernel, a scalar argument gives one of shape `[]`, and a sparse matrix its values. */
  get tensor(): Tensor {
    if (this.value instanceof Tensor) return this.value;
    const scope = this.executor?.running?.scope;
    if (scope) return scope.tensor(this.value, { dtype: this.dtype });
    throw new OpyardError('BAD_ARGUMENT', `This argument is the scalar ${this.value}, not a tensor.`);
  }

  /** The argument as its device's matrix type, over the same memory. It must have rank 2. */
  matrix<Type extends keyof MatrixTypes>(type: Type): MatrixTypes[Type] {
    const tensor = this.#on(type);
    const device = tensor.storage.place.device as { matrix?(tensor: Tensor): unknown };
    if (tensor.shape.length !== 2) {
      throw new OpyardError('SHAPE_MISMATCH', `matrix() needs rank 2, not ${formatSpec(tensor)}. Reshape it first.`);
    }
    if (!device.matrix) throw new OpyardError('DEVICE_MISMATCH', `The ${tensor.device} device has no matrix type.`);
    return device.matrix(tensor) as MatrixTypes[Type];
  }

  /** The elements as a typed array over the same memory: half precision as raw bits, complex interleaved. */
  array(type: string): TypedArray;
  /** The same, typed for the dtype that the argument is known to have. Any other is `DTYPE_MISMATCH`. */
  array<Known extends DType>(type: string, dtype: Known): StoredArray<Known>;
  array(type: string, dtype?: DType): TypedArray {
    const tensor = this.#on(type);
    if (dtype !== undefined) expectDType(tensor, dtype);
    const bytes = tensor.storage.place.device.bytes?.(tensor.memory);
    if (!bytes) throw new OpyardError('DEVICE_MISMATCH', `The host cannot address ${type} memory. Use read().`);
    if (!tensor.layout.contiguous) {
      throw new OpyardError(
        'BAD_ARGUMENT',
        `array() needs a contiguous tensor; this ${formatSpec(tensor)} is strided.`,
      );
    }
    const start = bytes.byteOffset + tensor.offset * bytesOf(tensor.dtype);
    return new (storageArrayOf(tensor.dtype))(bytes.buffer, start, tensor.size * partsOf(tensor.dtype));
  }

  toString(): string {
    return this.value instanceof Tensor ? formatSpec(this) : String(this.value);
  }

  #on(type: string): Tensor {
    const { tensor } = this;
    if (tensor.device === type) return tensor;
    const reason = `This ${formatSpec(tensor)} is on the ${tensor.device}, not the ${type}. Move it with .to('${type}').`;
    throw new OpyardError('DEVICE_MISMATCH', reason);
  }
}

function argOf(value: Argument, mode: ArgMode | undefined, index: number): BufferArg | null {
  if (value instanceof Tensor || isScalar(value) || value instanceof SparseMatrix) return new BufferArg(value, mode);
  if (value instanceof BufferArg) return mode ? new BufferArg(value.sparse ?? value.value, mode) : value;
  if (value === null || value === undefined) return null;
  if (value.tensor instanceof Tensor) return new BufferArg(value.tensor, mode);
  const reason = `Argument ${index} is ${describeValue(value)}, not a tensor or a scalar. Make one with rt.tensor().`;
  throw new OpyardError('BAD_ARGUMENT', reason);
}

/** The inputs, or the outputs, of a call. */
export class BufferArgs implements Iterable<BufferArg | null> {
  /** @internal */
  args: (BufferArg | null)[] = [];

  /** Arguments as BufferArgs, whichever way they were given. */
  static from(values: Arguments): BufferArgs {
    if (values instanceof BufferArgs) return values;
    if (!Array.isArray(values)) {
      throw new OpyardError(
        'BAD_ARGUMENT',
        `Arguments come in an array, such as [x], not as ${describeValue(values)}.`,
      );
    }
    const made = new BufferArgs();
    const args = (made.args = Array<BufferArg | null>(values.length));
    for (let i = 0; i < args.length; i++) args[i] = argOf((values as readonly Argument[])[i], undefined, i);
    return made;
  }

  /** Appends an argument. The mode matters for outputs; it is 'assign' unless a BufferArg brings its own. */
  addArg(value: Argument, mode?: ArgMode): this {
    if (mode !== undefined && mode !== 'assign' && mode !== 'add') {
      throw new OpyardError('BAD_ARGUMENT', `An argument's mode is 'assign' or 'add', not ${describeValue(mode)}.`);
    }
    this.args.push(argOf(value, mode, this.size));
    return this;
  }

  get size(): number {
    return this.args.length;
  }

  /** The arguments in an array, without optional ones that were left out. */
  get all(): readonly BufferArg[] {
    return this.args.includes(null) ? this.args.filter((arg) => arg !== null) : (this.args as BufferArg[]);
  }

  /** False for an optional input that was left out. */
  has(index: number): boolean {
    return Boolean(this.args[index]);
  }

  at(index: number): BufferArg {
    const arg = this.args.at(index);
    if (arg) return arg;
    throw new OpyardError(
      'OUT_OF_RANGE',
      `There is no argument ${index}. Test for an optional one with has(${index}).`,
    );
  }

  [Symbol.iterator](): Iterator<BufferArg | null> {
    return this.args[Symbol.iterator]();
  }
}

/** The same arguments as views of their own, since the caller may dispose the tensors that it gave. */
export function ownViews(given: BufferArgs): BufferArgs {
  const keep = ({ value, sparse, mode }: BufferArg) =>
    new BufferArg(sparse ? sparse.withValues(sparse.values) : value instanceof Tensor ? value.slice() : value, mode);
  return BufferArgs.from(given.args.map((arg) => arg && keep(arg)));
}

/** One argument for each name. Only an optional one may be null. */
type ListOf<Names> = Names extends readonly [infer First, ...infer Rest]
  ? First extends `...${string}`
    ? First extends `${string}?`
      ? BufferArg[]
      : [BufferArg, ...BufferArg[]]
    : [First extends `${string}?` ? BufferArg | null : BufferArg, ...ListOf<Rest>]
  : [];

/**
 * A kernel's arguments, typed by their declared names. TypeScript tells the items of `const [x, w] = inputs` apart only
 * in a tuple, so this is one too, without an array's methods.
 */
export type DeclaredArgs<Names extends readonly string[]> = number extends Names['length']
  ? BufferArgs
  : BufferArgs &
      Readonly<ListOf<Names>> & { readonly '~list'?: ListOf<Names> } & {
        readonly [
          Key in Exclude<keyof (readonly unknown[]), keyof BufferArgs | number | symbol | 'length' | `to${string}`>
        ]: never;
      };

// A tuple's type promises `inputs[0]` and `inputs.length`.
for (const key of [...Array(64).keys(), 'length'] as const) {
  Object.defineProperty(BufferArgs.prototype, key, {
    get(this: BufferArgs) {
      return this.args[key];
    },
  });
}
