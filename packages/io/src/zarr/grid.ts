import { bytesOf, sizeOf, type DType, type Shape } from '@opyard/core';

/** A place in an array, or in its grid of chunks. */
export type Position = readonly number[];

/** The elements of an array from a corner on. */
export interface Box {
  readonly corner: Position;
  readonly shape: Shape;
}

const CHUNK_BYTES = 4 * 2 ** 20;

/** Chunks of at most 4 MiB, made by halving the longest axis. */
export function defaultChunks(shape: Shape, dtype: DType): number[] {
  const chunks = shape.map((length) => Math.max(1, length));
  while (sizeOf(chunks) * bytesOf(dtype) > CHUNK_BYTES) {
    const longest = chunks.indexOf(Math.max(...chunks));
    chunks[longest] = Math.ceil(chunks[longest]! / 2);
  }
  return chunks;
}

/** How many chunks lie along each axis. */
export const gridOf = (shape: Shape, chunks: Shape) => shape.map((length, axis) => Math.ceil(length / chunks[axis]!));

/** The index of each chunk that a box touches, row-major. */
export function* chunksIn({ corner, shape }: Box, chunks: Shape): Generator<Position> {
  if (sizeOf(shape) === 0) return;
  const first = corner.map((start, axis) => Math.floor(start / chunks[axis]!));
  const ends = corner.map((start, axis) => Math.ceil((start + shape[axis]!) / chunks[axis]!));
  for (const index = [...first]; ;) {
    yield [...index];
    let axis = index.length - 1;
    for (; axis >= 0 && ++index[axis]! === ends[axis]; axis--) index[axis] = first[axis]!;
    if (axis < 0) return;
  }
}

/** The part of a box that lies in one chunk. */
export function partIn({ corner, shape }: Box, index: Position, chunks: Shape): Box {
  const start = corner.map((at, axis) => Math.max(at, index[axis]! * chunks[axis]!));
  const end = (axis: number) => Math.min(corner[axis]! + shape[axis]!, (index[axis]! + 1) * chunks[axis]!);
  return { corner: start, shape: start.map((at, axis) => end(axis) - at) };
}

/** The box of a whole array. */
export const wholeOf = (shape: Shape): Box => ({ corner: shape.map(() => 0), shape });
