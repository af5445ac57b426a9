import { OpyardError, describeValue, formatSpec, type TensorSpec } from '@opyard/core';
import type { Box } from '../boxes.js';
import type { Planned, Step } from '../plan/graph.js';
import { derivedOf } from '../plan/steps.js';
import type { Ref } from '../tasks/task.js';

/** One axis of a slice: an index, which drops the axis, a range `[start, stop]`, or null for all. */
export type Slice = number | readonly [start?: number | null, stop?: number | null] | null;

/** The box that a slice takes, and those of its axes that stay. */
export interface Selection extends Box {
  readonly kept: readonly number[];
}

/** What some slices take of an array. Negative places count from the end, as in a Tensor's. */
export function selectionOf(array: TensorSpec, slices: readonly Slice[]): Selection {
  if (slices.length > array.shape.length)
    throw new OpyardError('OUT_OF_RANGE', `${formatSpec(array)} cannot be sliced along ${slices.length} axes.`);
  const ranges = array.shape.map((length, axis) => {
    const slice = slices[axis] ?? [];
    const places: unknown = typeof slice === 'number' ? [slice] : slice;
    if (!Array.isArray(places) || places.length > 2 || !places.every((place) => Number.isInteger(place ?? 0))) {
      const reason = `The slice of axis ${axis} must be a whole number, [start, stop] or null`;
      throw new OpyardError('BAD_ARGUMENT', `${reason}, not ${describeValue(slice)}.`);
    }
    const inside = (place: number) => Math.min(length, Math.max(0, place < 0 ? place + length : place));
    if (typeof slice !== 'number') return [inside(slice[0] ?? 0), inside(slice[1] ?? length)] as const;
    if (slice >= -length && slice < length) return [inside(slice), inside(slice) + 1] as const;
    throw new OpyardError('OUT_OF_RANGE', `Index ${slice} is outside axis ${axis} of ${formatSpec(array)}.`);
  });
  return {
    corner: ranges.map(([start]) => start),
    shape: ranges.map(([start, stop]) => Math.max(0, stop - start)),
    kept: [...ranges.keys()].filter((axis) => typeof slices[axis] !== 'number'),
  };
}

/** A part of an array. Only what it covers is read or computed. */
export function splitSlice(array: Planned, { corner, shape, kept }: Selection): Planned {
  const onAll = (values: readonly number[], dropped: number) =>
    shape.map((_, axis) => values[kept.indexOf(axis)] ?? dropped);
  const step: Step = {
    title: '',
    shape: kept.map((axis) => shape[axis]!),
    inputs: [array],
    needs: (box) => ({
      corner: onAll(box.corner, 0).map((at, axis) => at + corner[axis]!),
      shape: onAll(box.shape, 1),
    }),
    emit: (program, [part], box) => [program.view('reshape', part as Ref, box.shape)],
    results: () => 0,
    temporaries: 0,
  };
  const output = { shape: step.shape, dtype: array.dtype, axes: [...kept.keys()] };
  return derivedOf(
    step,
    [output],
    kept.map((axis) => array.chunks[axis]!),
  )[0]!;
}
