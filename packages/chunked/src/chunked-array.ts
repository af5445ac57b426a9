import { OpyardError, formatSpec, sizeOf } from '@opyard/core';
import type { AnyFunction, DType, Nested, Scalar, Shape, Tensor, TensorSpec, TypedArray } from '@opyard/core';
import type { ZarrArray } from '@opyard/io';
import { selectionOf, type Selection, type Slice } from './splits/slice.js';

/** A call that has not been made. */
export interface PendingCall {
  readonly fn: AnyFunction;
  readonly inputs: readonly (ChunkedArray | Scalar | null)[];
  readonly config: object;
}

/** Where an array's values come from. */
export type Origin =
  | { readonly kind: 'zarr'; readonly array: ZarrArray; readonly level: number | undefined }
  | { readonly kind: 'memory'; readonly bytes: Promise<Uint8Array> }
  | { readonly kind: 'slice'; readonly of: ChunkedArray; readonly selection: Selection }
  | { readonly kind: 'call'; readonly call: PendingCall; readonly output: number };

/** How arrays are written. */
export interface SaveOptions {
  /** The shape of a chunk; by default that of the input's. */
  readonly chunks?: Shape | undefined;
  readonly compression?: 'none' | 'zstd' | 'blosc' | 'gzip' | undefined;
  /** Replaces an array that is there. */
  readonly overwrite?: boolean | undefined;
}

/** What computes an array. */
interface Computer {
  save(array: ChunkedArray, location: string, options: SaveOptions): Promise<ChunkedArray>;
  load(array: ChunkedArray, device: string | undefined): Promise<Tensor>;
}

/** The planner follows a chain by recursion. */
const LONGEST_CHAIN = 1000;

/** The most calls and slices that follow one another on the way to an array. */
function chainOf(origin: Origin): number {
  const sources = origin.kind === 'call' ? origin.call.inputs : origin.kind === 'slice' ? [origin.of] : [];
  const chain = Math.max(0, ...sources.map((each) => 1 + (each instanceof ChunkedArray ? each.chain : 0)));
  if (chain <= LONGEST_CHAIN) return chain;
  throw new OpyardError(
    'LIMIT',
    `A chain has at most ${LONGEST_CHAIN} calls. Save a result on the way, and go on from that.`,
  );
}

/** An array of any size: one in Zarr, or the result of calls that are made when it is saved or read. */
export class ChunkedArray implements TensorSpec {
  readonly shape: Shape;
  readonly dtype: DType;
  /** @internal */
  readonly origin: Origin;
  /** @internal */
  readonly chain: number;
  readonly #computer: Computer;

  /** @internal */
  constructor({ shape, dtype }: TensorSpec, origin: Origin, computer: Computer) {
    this.chain = chainOf(origin);
    this.shape = Object.freeze([...shape]);
    this.dtype = dtype;
    this.origin = origin;
    this.#computer = computer;
  }

  get size(): number {
    return sizeOf(this.shape);
  }

  /** A part of it. Per axis: an index, which drops the axis, `[start, stop]`, or null for all. */
  slice(...slices: readonly Slice[]): ChunkedArray {
    const selection = selectionOf(this, slices);
    const spec = { shape: selection.kept.map((axis) => selection.shape[axis]!), dtype: this.dtype };
    return new ChunkedArray(spec, { kind: 'slice', of: this, selection }, this.#computer);
  }

  /** Computes it into Zarr, and gives the array that is there. */
  save(location: string, options: SaveOptions = {}): Promise<ChunkedArray> {
    return this.#computer.save(this, location, options);
  }

  /** Computes it into a tensor, which the caller owns. It must fit in the memory. */
  toTensor(device?: string): Promise<Tensor> {
    return this.#computer.load(this, device);
  }

  /** Computes it, and gives the elements as a Tensor's `read` does. */
  async read(): Promise<TypedArray> {
    using tensor = await this.toTensor('cpu');
    return await tensor.read();
  }

  /** Computes it, and gives the elements in nested arrays; a bare value for shape `[]`. */
  async toArray(): Promise<Nested> {
    using tensor = await this.toTensor('cpu');
    return await tensor.toArray();
  }

  toString(): string {
    const { origin } = this;
    return `ChunkedArray ${formatSpec(this)}${origin.kind === 'zarr' ? ` in ${origin.array.location}` : ''}`;
  }
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
