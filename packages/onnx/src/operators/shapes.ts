// Operators that give a view. On a value that the host knows, they give one that it knows too.
import { OpyardError, broadcastShapes, formatSpec, normalizeAxes, normalizeAxis, permutationOf } from '@opyard/core';
import { rowMajorStrides, sizeOf, type AxisSlice, type Shape } from '@opyard/core';
import { badFile } from '../errors.js';
import type { Call, Operators, Recordable } from '../run/operator.js';
import { known, table } from '../run/value.js';
import { sliceAlong } from './axes.js';
import { repeated, viewed } from './host.js';

/** Its input. */
export const identity: Recordable = (call) => call.value(0);

function reshaped(call: Call, shape: Shape) {
  const value = call.value(0);
  if (!shape.every((length) => Number.isInteger(length) && length >= 0) || sizeOf(shape) !== sizeOf(value.shape))
    throw new OpyardError('SHAPE_MISMATCH', `${formatSpec(value)} cannot take the shape [${shape.join(',')}].`);
  return value.elements ? known(value.dtype, shape, value.elements) : call.tensor(0).reshape(shape);
}

function reshape(call: Call) {
  const { shape } = call.value(0);
  const wanted = call
    .numbers(1)
    .map((length, axis) => (length === 0 && !call.flag('allowzero') ? (shape[axis] ?? 0) : length));
  const free = wanted.indexOf(-1);
  const length = sizeOf(shape) / sizeOf(wanted.filter((_, axis) => axis !== free));
  return reshaped(call, free >= 0 && Number.isInteger(length) ? wanted.with(free, length) : wanted);
}

/** The first index, the count and the step of a slice. Its ends are clamped to the axis. */
function span(length: number, start: number, end: number, step: number) {
  if (step === 0) throw new OpyardError('OUT_OF_RANGE', 'A step is 0.');
  const clamp = (at: number, low: number) =>
    Math.min(Math.max(at < 0 ? at + length : at, low), step > 0 ? length : length - 1);
  const first = clamp(start, 0);
  const count = Math.max(0, Math.ceil((clamp(end, step > 0 ? 0 : -1) - first) / step));
  return count > 1 ? { first, count, step } : { first: count && first, count, step: 1 };
}

function slice(call: Call) {
  const value = call.value(0);
  const [starts, ends, axes, steps] = ['starts', 'ends', 'axes', 'steps'].map((name, i) => call.list(name, i + 1));
  if (!starts || [ends, axes ?? starts, steps ?? starts].some((list) => list?.length !== starts.length))
    throw badFile('Its starts, ends, axes and steps differ in number.');
  const spans = value.shape.map((count) => ({ first: 0, count, step: 1 }));
  starts.forEach((start, i) => {
    const axis = normalizeAxis(axes?.[i] ?? i, spans.length);
    spans[axis] = span(value.shape[axis]!, start, ends![i]!, steps?.[i] ?? 1);
  });
  const strides = rowMajorStrides(value.shape);
  const offset = spans.reduce((sum, { first }, axis) => sum + first * strides[axis]!, 0);
  const parts = spans.map(({ first, count, step }): AxisSlice => [
    first,
    first + count * step < 0 ? null : first + count * step,
    step,
  ]);
  const shape = spans.map(({ count }) => count);
  return (
    viewed(
      value,
      shape,
      spans.map(({ step }, axis) => step * strides[axis]!),
      offset,
    ) ?? call.tensor(0).slice(...parts)
  );
}

function split(call: Call) {
  const value = call.value(0);
  const axis = call.axis('axis', value.shape.length, 0);
  const [length, count] = [value.shape[axis]!, call.node.outputs.length];
  const each = Math.ceil(length / count);
  const listed = call.list('split', 1);
  const lengths = listed?.length ? listed : table(count, (i) => Math.max(0, Math.min(each, length - i * each)));
  if (lengths.some((part) => part < 0) || lengths.reduce((a, b) => a + b, 0) !== length)
    throw new OpyardError('SHAPE_MISMATCH', `An axis of ${length} cannot be split into ${lengths.join(', ')}.`);
  const strides = rowMajorStrides(value.shape);
  let end = 0;
  return lengths.map((part) => {
    const start = (end += part) - part;
    return (
      viewed(value, value.shape.with(axis, part), strides, start * strides[axis]!) ??
      sliceAlong(call.tensor(0), axis, [start, end])
    );
  });
}

/** Shapes, and views. */
export const SHAPES: Operators = {
  Identity: identity,
  Shape(call) {
    const { shape } = call.value(0);
    const part = shape.slice(call.int('start', 0), call.int('end', shape.length));
    return known('int64', [part.length], part.map(BigInt));
  },
  Size: (call) => known('int64', [], [BigInt(sizeOf(call.value(0).shape))]),
  Reshape: reshape,
  Flatten(call) {
    const { shape } = call.value(0);
    const axis = call.int('axis', 1) === shape.length ? shape.length : call.axis('axis', shape.length, 1);
    return reshaped(call, [sizeOf(shape.slice(0, axis)), sizeOf(shape.slice(axis))]);
  },
  Squeeze(call) {
    const { shape } = call.value(0);
    const listed = call.list('axes', 1);
    const axes = listed?.length ? normalizeAxes(listed, shape.length) : undefined;
    return reshaped(
      call,
      shape.filter((length, axis) => (axes ? !axes.includes(axis) : length !== 1)),
    );
  },
  Unsqueeze(call) {
    const { shape } = call.value(0);
    const listed = call.list('axes', 1) ?? [];
    const axes = normalizeAxes(listed, shape.length + listed.length).toSorted((a, b) => a - b);
    return reshaped(
      call,
      axes.reduce((wider, axis) => wider.toSpliced(axis, 0, 1), shape),
    );
  },
  Transpose(call) {
    const value = call.value(0);
    const order = permutationOf(call.ints('perm'), value.shape.length);
    const [shape, strides] = [value.shape, rowMajorStrides(value.shape)].map((list) =>
      order.map((axis) => list[axis]!),
    );
    return viewed(value, shape!, strides!) ?? call.tensor(0).transpose(order);
  },
  Expand(call) {
    const value = call.value(0);
    const shape = broadcastShapes(value.shape, call.shape(1));
    return repeated(value, shape) ?? call.tensor(0).broadcastTo(shape);
  },
  Slice: slice,
  Split: split,
};
