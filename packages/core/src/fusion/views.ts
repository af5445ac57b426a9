// Carries the operands of one step into the index space of another. Each function gives undefined where strides cannot.
import { Layout, broadcast, reshaped, rowMajorStrides, sameShape, transposed } from '@opyard/compiler';

/** Takes a layout over one space to the same elements over another. */
export type Move = (layout: Layout) => Layout | undefined;

/** Whether two layouts of one storage name the same element at every index. */
export const sameElements = (a: Layout, b: Layout): boolean =>
  a.dtype === b.dtype &&
  a.offset === b.offset &&
  sameShape(a.shape, b.shape) &&
  a.shape.every((length, axis) => length === 1 || a.strides[axis] === b.strides[axis]);

/** Whether `read` is `written`, repeated along some axes of length 1. */
export const repeats = (read: Layout, written: Layout): boolean =>
  read.shape.length === written.shape.length &&
  written.shape.every((length, axis) => length === 1 || length === read.shape[axis]) &&
  sameElements(read, broadcast(written, read.shape));

/** From the space of `read` to that of `written`, if the two are the same elements in some order and shape. */
export function backTo(written: Layout, read: Layout): Move | undefined {
  if (sameElements(read, written)) return (layout) => layout;
  if (!written.contiguous || read.size !== written.size) return undefined;
  const order = [...read.shape.keys()].sort((a, b) => read.strides[b]! - read.strides[a]!);
  const move: Move = (layout) => reshaped(transposed(layout, order), written.shape);
  const moved = move(read);
  return moved && sameElements(moved, written) ? move : undefined;
}

/** A layout's axes, with those of length 1 dropped and evenly spaced neighbours merged. */
function merged({ shape, strides }: Layout): { length: number; stride: number }[] {
  const axes: { length: number; stride: number }[] = [];
  shape.forEach((length, axis) => {
    if (length === 1) return;
    const [last, stride] = [axes.at(-1), strides[axis]!];
    if (last?.stride === length * stride) axes[axes.length - 1] = { length: last.length * length, stride };
    else axes.push({ length, stride });
  });
  return axes;
}

/** From the space of a row-major result to that of any view of it. No step of the view may carry into another axis. */
export const through =
  (view: Layout): Move =>
  (layout) => {
    const axes = merged(layout);
    const units = rowMajorStrides(axes.map(({ length }) => length));
    const indicesOf = (count: number) =>
      axes.map(({ length }, i) => Math.sign(count) * (Math.floor(Math.abs(count) / units[i]!) % length));
    const distanceOf = (indices: number[]) => indices.reduce((sum, index, i) => sum + index * axes[i]!.stride, 0);
    const first = indicesOf(view.offset);
    const steps = view.strides.map((stride, axis) => indicesOf(view.shape[axis] === 1 ? 0 : stride));
    const fits = axes.every(({ length }, i) => {
      const farthest = (pick: typeof Math.min) =>
        steps.reduce((sum, step, axis) => sum + pick(0, step[i]! * (view.shape[axis]! - 1)), first[i]!);
      return farthest(Math.min) >= 0 && farthest(Math.max) < length;
    });
    if (!fits) return undefined;
    return new Layout(layout.dtype, view.shape, steps.map(distanceOf), layout.offset + distanceOf(first));
  };
