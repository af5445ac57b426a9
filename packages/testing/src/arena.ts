import { bytesOf, bytesOfArray, decodeArray, encodeArray, sizeOf, storageArrayOf } from '@opyard/core';
import type { Tensor, TensorSpec, Workspace } from '@opyard/core';
import type { Values } from './values.js';

/** How an argument lies in its allocation. All but 'alone' have guard bytes on both sides. */
export type Placement = 'alone' | 'guarded' | 'shifted' | 'transposed' | 'stepped' | 'broadcast';

/** Wide enough to keep a tensor at any device's alignment, so that a kernel gets it and not a copy. */
const GUARD_BYTES = 1024;

/** The bytes that an argument needs between the guards. */
export function roomFor({ dtype, shape }: TensorSpec, placement: Placement): number {
  return (sizeOf(placement === 'stepped' ? padded(shape) : shape) + Number(placement === 'shifted')) * bytesOf(dtype);
}

const padded = (shape: readonly number[]) => shape.map((n, axis) => (axis === shape.length - 1 ? 2 * n : n + 1));

/** One allocation that holds arguments amid a filler, and tells afterwards which of its bytes have changed. */
export class Arena {
  readonly #storage: Tensor;
  readonly #guard: number;
  readonly #before: Uint8Array;
  #after: Uint8Array = new Uint8Array();

  constructor(scope: Workspace, device: string, room: number, guarded: boolean, filler: number) {
    this.#guard = guarded ? GUARD_BYTES : 0;
    this.#before = new Uint8Array(guarded ? 2 * GUARD_BYTES + 16 * Math.ceil(room / 16) : room).fill(filler);
    this.#storage = scope.zeros([this.#before.length], { dtype: 'uint8', device });
  }

  /** A view for an argument. It holds the filler until it is set. */
  place({ dtype, shape }: TensorSpec, placement: Placement): Tensor {
    const byteOffset = this.#guard + (placement === 'shifted' ? bytesOf(dtype) : 0);
    const view = (lengths: readonly number[]) => this.#storage.view({ dtype, shape: lengths, byteOffset });
    if (placement === 'transposed') return view(shape.toReversed()).T;
    if (placement === 'broadcast' && sizeOf(shape) > 1) return view(shape.slice(1)).broadcastTo(shape);
    if (placement !== 'stepped') return view(shape);
    const last = shape.length - 1;
    return view(padded(shape)).slice(
      ...shape.map((_, axis) => (axis === last ? ([null, null, -2] as const) : ([1] as const))),
    );
  }

  set(view: Tensor, { data, dtype }: Values): void {
    const bytes = bytesOfArray(encodeArray(data, dtype));
    eachRun(view, (at, packed, length) => this.#before.set(bytes.subarray(packed, packed + length), at));
  }

  upload(): void {
    this.#storage.write(this.#before);
  }

  async download(): Promise<void> {
    this.#after = (await this.#storage.read()) as Uint8Array;
  }

  /** What a view held when the arena was downloaded. */
  get(view: Tensor): Values {
    const { dtype, shape, size } = view;
    const bytes = new Uint8Array(size * bytesOf(dtype));
    eachRun(view, (at, packed, length) => bytes.set(this.#after.subarray(at, at + length), packed));
    const Stored = storageArrayOf(dtype);
    const stored = new Stored(bytes.buffer, 0, bytes.length / Stored.BYTES_PER_ELEMENT);
    return { dtype, shape, data: decodeArray(stored, dtype) };
  }

  /** The first change outside `written`: in which element of `view`, or else how many elements from its start. */
  firstChange(view: Tensor, written: readonly Tensor[]): { inside: boolean; element: number } | undefined {
    const expected = this.#before.slice();
    for (const each of written)
      eachRun(each, (at, _, length) => expected.set(this.#after.subarray(at, at + length), at));
    let byte = 0;
    while (byte < expected.length && expected[byte] === this.#after[byte]) byte++;
    if (byte === expected.length) return undefined;
    const width = bytesOf(view.dtype);
    const start = view.size ? view.offset * width : this.#guard;
    let change = { inside: false, element: Math.floor((byte - start) / width) };
    eachRun(view, (at, packed, length) => {
      if (byte >= at && byte < at + length)
        change = { inside: true, element: Math.floor((packed + byte - at) / width) };
    });
    return change;
  }
}

/** Visits a view's runs of adjacent bytes: where each is in the allocation, and where in row-major order. */
function eachRun(view: Tensor, visit: (at: number, packed: number, length: number) => void): void {
  const { shape, strides, offset, size } = view;
  const width = bytesOf(view.dtype);
  if (view.layout.contiguous) return visit(offset * width, 0, size * width);
  let packed = 0;
  const walk = (axis: number, at: number) => {
    if (axis === shape.length) visit(at * width, packed++ * width, width);
    else for (let i = 0; i < shape[axis]!; i++) walk(axis + 1, at + i * strides[axis]!);
  };
  walk(0, offset);
}
