import { bytesOf, checkDType, type DType } from '../dtype/table.js';
import { OpyardError } from '../errors.js';
import { Layout } from './layout.js';
import { checkShape, formatSpec, normalizeAxes, numbersOf, sizeOf, type Shape } from './shapes.js';

/** What `slice` takes for one axis: an index, `[start, stop, step]` as in Python, or null for all. */
export type AxisSlice =
  number | null | undefined | readonly [start?: number | null, stop?: number | null, step?: number | null];

/** What `view` takes. Left out, the dtype stays and the shape is all the remaining bytes, flat. */
export interface ViewOptions {
  readonly dtype?: DType;
  readonly shape?: Shape;
  readonly byteOffset?: number;
}

/** The permutation that `axes` stands for: the reverse order if undefined. */
export function permutationOf(axes: readonly number[] | undefined, rank: number): number[] {
  if (axes === undefined) return normalizeAxes(undefined, rank).reverse();
  if (!Array.isArray(axes) || axes.length !== rank) {
    throw new OpyardError('BAD_CONFIG', `The axes [${String(axes)}] must name each of the ${rank} axes once.`);
  }
  return normalizeAxes(axes, rank);
}

/** A layout with its axes in another order. */
export function transposed({ dtype, shape, strides, offset }: Layout, axes?: readonly number[]): Layout {
  const order = permutationOf(axes, shape.length);
  const permute = (values: Shape) => order.map((axis) => values[axis]!);
  return new Layout(dtype, permute(shape), permute(strides), offset);
}

/** A layout that repeats its elements to fill `shape`, by NumPy's rule. */
export function broadcast(layout: Layout, given: Shape): Layout {
  const shape = checkShape(given);
  const added = shape.length - layout.shape.length;
  if (added < 0 || layout.shape.some((length, axis) => length !== 1 && length !== shape[axis + added])) {
    throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(layout)} does not broadcast to [${shape.join(',')}].`);
  }
  const strides = shape.map((length, axis) =>
    layout.shape[axis - added] === length ? layout.strides[axis - added]! : 0,
  );
  return new Layout(layout.dtype, shape, strides, layout.offset);
}

/** The part of a layout that slices pick, as in Python. */
export function sliced(layout: Layout, slices: readonly AxisSlice[]): Layout {
  if (slices.length > layout.shape.length) {
    throw new OpyardError('OUT_OF_RANGE', `${formatSpec(layout)} cannot be sliced along ${slices.length} axes.`);
  }
  const shape: number[] = [];
  const strides: number[] = [];
  let { offset } = layout;
  layout.shape.forEach((length, axis) => {
    const slice = numbersOf(slices[axis] ?? []);
    const stride = layout.strides[axis]!;
    const numbers = typeof slice === 'number' ? [slice] : slice;
    if (
      !Array.isArray(numbers) ||
      numbers.length > 3 ||
      !numbers.every((n) => Number.isInteger(n ?? 0)) ||
      numbers[2] === 0
    ) {
      const wanted = 'a whole number, [start, stop, step] with a step other than 0, or null';
      throw new OpyardError('BAD_ARGUMENT', `The slice of axis ${axis} must be ${wanted}.`);
    }
    if (typeof slice === 'number') {
      if (slice < -length || slice >= length) {
        throw new OpyardError('OUT_OF_RANGE', `Index ${slice} is outside axis ${axis} of ${formatSpec(layout)}.`);
      }
      offset += stride * (slice < 0 ? slice + length : slice);
      return;
    }
    const step = slice[2] ?? 1;
    const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
    const clamp = (end: number) => Math.min(high, Math.max(low, end < 0 ? end + length : end));
    const start = clamp(slice[0] ?? -step * Infinity);
    const stop = clamp(slice[1] ?? step * Infinity);
    const count = Math.max(0, Math.ceil((stop - start) / step));
    offset += stride * start;
    shape.push(count);
    strides.push(count > 1 ? stride * step + 0 : stride);
  });
  return new Layout(layout.dtype, shape, strides, offset);
}

/** The shape that `reshape` is asked for, with a length of -1 worked out. */
export function resolveShape(layout: Layout, given: Shape): Shape {
  const wanted = numbersOf(given);
  const free = Array.isArray(wanted) ? wanted.indexOf(-1) : -1;
  const known = sizeOf(checkShape(free < 0 ? wanted : wanted.with(free, 1)));
  const shape = free < 0 ? wanted : wanted.with(free, Math.floor(layout.size / known));
  if (sizeOf(shape) !== layout.size) {
    const reason = `${formatSpec(layout)} has ${layout.size} elements and cannot take the shape [${wanted.join(',')}].`;
    throw new OpyardError('SHAPE_MISMATCH', reason);
  }
  return shape;
}

/** The same elements under another shape of the same size, if strides can express that. */
export function reshaped(layout: Layout, shape: Shape): Layout | undefined {
  if (layout.contiguous) return new Layout(layout.dtype, shape, undefined, layout.offset);
  // From the last axis on, each new axis is cut out of a run of old axes that step through memory as one.
  const strides = shape.map(() => 0);
  let [old, runLength, runStride] = [layout.shape.length, 1, 1];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    while (runLength % shape[axis]! !== 0) {
      const [length, stride] = [layout.shape[--old]!, layout.strides[old]!];
      if (runLength === 1) runStride = stride;
      else if (length !== 1 && stride !== runStride * runLength) return undefined;
      runLength *= length;
    }
    strides[axis] = runStride;
    runStride *= shape[axis]!;
    runLength /= shape[axis]!;
  }
  return new Layout(layout.dtype, shape, strides, layout.offset);
}

/** A contiguous layout's bytes as another dtype or shape. */
export function reinterpreted(layout: Layout, { dtype = layout.dtype, shape, byteOffset = 0 }: ViewOptions): Layout {
  if (!layout.contiguous) {
    throw new OpyardError('BAD_ARGUMENT', `view needs a contiguous tensor; this ${formatSpec(layout)} is strided.`);
  }
  const width = bytesOf(checkDType(dtype));
  const start = layout.offset * bytesOf(layout.dtype) + byteOffset;
  if (!Number.isInteger(byteOffset) || start % width !== 0) {
    throw new OpyardError('BAD_ARGUMENT', `A ${dtype} view starts at a multiple of ${width} bytes, not at ${start}.`);
  }
  const bytes = layout.size * bytesOf(layout.dtype);
  const viewed = shape ? checkShape(shape) : [Math.max(0, Math.floor((bytes - byteOffset) / width))];
  if (byteOffset < 0 || byteOffset + sizeOf(viewed) * width > bytes) {
    const view = formatSpec({ dtype, shape: viewed });
    throw new OpyardError('OUT_OF_RANGE', `${view} at byte ${byteOffset} is outside the tensor's ${bytes} bytes.`);
  }
  return new Layout(dtype, viewed, undefined, start / width);
}
