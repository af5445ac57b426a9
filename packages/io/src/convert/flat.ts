import { bytesOf, bytesOfArray, sizeOf, type DType, type Shape } from '@opyard/core';
import { elementsOf } from '../bytes.js';
import type { Format } from '../format.js';
import { layoutOf, npy } from '../formats/npy.js';
import type { LoadOptions } from '../options.js';
import type { Source } from '../source.js';
import { allocate, copyBox, offsetOf, release, stridesOf } from '../zarr/copy.js';
import { chunksIn, wholeOf, type Box } from '../zarr/grid.js';

/** An array that can be read as one row of bytes, a piece at a time. */
export interface Flat {
  readonly shape: Shape;
  readonly dtype: DType;
  readonly order?: 'C' | 'F' | undefined;
  /** How many bytes are decoded to read any one of them. */
  readonly unit: number;
  read(start: number, into: Uint8Array): void;
}

/** The runs of a box that lie together in a row-major array: where each starts there, and its part of the box's bytes. */
export function* runsOf(box: Box, shape: Shape, width: number, bytes: Uint8Array) {
  const split = Math.max(
    0,
    box.shape.findLastIndex((length, axis) => length < shape[axis]!),
  );
  const [strides, length] = [stridesOf(shape, width), sizeOf(box.shape.slice(split)) * width];
  const [outer, first] = [box.shape.slice(0, split), offsetOf(box.corner, strides)];
  let at = 0;
  for (const position of chunksIn(
    wholeOf(outer),
    outer.map(() => 1),
  )) {
    yield [first + offsetOf(position, strides), bytes.subarray(at, (at += length))] as const;
  }
}

/** Reads a box, row-major. */
export function readBox(flat: Flat, box: Box, into: Uint8Array): void {
  const width = bytesOf(flat.dtype);
  if (flat.order !== 'F') {
    for (const [start, run] of runsOf(box, flat.shape, width, into)) flat.read(start, run);
    return;
  }
  const [bytes, turned] = [allocate(into.length), { corner: box.corner.toReversed(), shape: box.shape.toReversed() }];
  for (const [start, run] of runsOf(turned, flat.shape.toReversed(), width, bytes)) flat.read(start, run);
  const from = { bytes, strides: stridesOf(turned.shape, width).reverse() };
  copyBox(from, { bytes: into, strides: stridesOf(box.shape, width) }, box.shape, width);
  release(bytes);
}

/** How much of a file is read at once. */
export const PIECE_BYTES = 2 ** 20;

function flatNpy(source: Source, { partial }: LoadOptions): Flat {
  const { shape, dtype, order, littleEndian, start: first } = layoutOf(source, partial);
  function read(start: number, into: Uint8Array): void {
    for (let at = 0; at < into.length; at += PIECE_BYTES) {
      const length = Math.min(PIECE_BYTES, into.length - at);
      const piece = source.read(first + start + at, length);
      if (piece.length < length) throw new Error('it became shorter while it was read.');
      into.set(littleEndian ? piece : bytesOfArray(elementsOf(piece, dtype, false)), at);
    }
  }
  return { shape, dtype, order, unit: 0, read };
}

/** A file's array. Only a .npy is left in its file; any other is read whole. */
export async function flatOf(format: Format, source: Source, options: LoadOptions): Promise<Flat> {
  if (format === npy) return flatNpy(source, options);
  const { data, ...array } = await format.read(source.read(0, source.size), options);
  const bytes = bytesOfArray(data);
  return { ...array, unit: 0, read: (start, into) => into.set(bytes.subarray(start, start + into.length)) };
}
