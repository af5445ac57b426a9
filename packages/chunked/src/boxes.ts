// Boxes of an array, and the grids that cut an array into them.
import { bytesOf, sizeOf, type Shape, type TensorSpec } from '@opyard/core';

/** A part of an array: its first element's index, and its shape. */
export interface Box {
  readonly corner: readonly number[];
  readonly shape: Shape;
}

/** All of an array. */
export const wholeOf = (shape: Shape): Box => ({ corner: shape.map(() => 0), shape });

/** The bytes of an array's elements. */
export const byteSizeOf = ({ shape, dtype }: TensorSpec): number => sizeOf(shape) * bytesOf(dtype);

/** The part of a box that lies inside another. */
export function clipped(box: Box, bounds: Box): Box {
  const corner = box.corner.map((start, axis) => Math.max(start, bounds.corner[axis]!));
  const endOf = (each: Box, axis: number) => each.corner[axis]! + each.shape[axis]!;
  return { corner, shape: corner.map((start, axis) => Math.min(endOf(box, axis), endOf(bounds, axis)) - start) };
}

/** Whether all of `inner` lies in `outer`. */
export const contains = (outer: Box, inner: Box): boolean =>
  inner.corner.every((start, axis) => {
    const offset = start - outer.corner[axis]!;
    return offset >= 0 && offset + inner.shape[axis]! <= outer.shape[axis]!;
  });

/** The slices that take `inner` out of a tensor that holds `outer`. */
export const slicesOf = (inner: Box, outer: Box): [number, number][] =>
  inner.corner.map((start, axis) => [start - outer.corner[axis]!, start - outer.corner[axis]! + inner.shape[axis]!]);

/** A box with another range along one axis. */
export const withRange = ({ corner, shape }: Box, axis: number, start: number, length: number): Box => ({
  corner: corner.with(axis, start),
  shape: shape.with(axis, length),
});

/** How many cells it takes to cover a shape, along each axis. */
export const gridOf = (shape: Shape, cell: Shape): number[] =>
  shape.map((length, axis) => Math.ceil(length / cell[axis]!));

/** The index of the cell that an element lies in. */
export const cellAt = (element: readonly number[], cell: Shape): number[] =>
  element.map((at, axis) => Math.floor(at / cell[axis]!));

/** The place of an index in row-major order. */
export const flatOf = (index: readonly number[], shape: Shape): number =>
  index.reduce((flat, at, axis) => flat * shape[axis]! + at, 0);

/** The cells of a grid that a box touches, in row-major order: each one's index, and its part of the box. */
export function* cellsIn(box: Box, cell: Shape): Generator<{ readonly index: number[]; readonly part: Box }> {
  if (box.shape.includes(0)) return;
  const first = cellAt(box.corner, cell);
  const last = cellAt(
    box.corner.map((start, axis) => start + box.shape[axis]! - 1),
    cell,
  );
  for (let index = first; ;) {
    yield { index, part: clipped({ corner: index.map((at, axis) => at * cell[axis]!), shape: cell }, box) };
    const moving = index.findLastIndex((at, axis) => at < last[axis]!);
    if (moving < 0) return;
    index = index.map((at, axis) => (axis < moving ? at : axis === moving ? at + 1 : first[axis]!));
  }
}
