// Views that work on one axis of a tensor of any rank.
import { sizeOf, type AxisSlice, type Shape, type Tensor } from '@opyard/core';
import { Arange } from '@opyard/ops';
import type { Call } from '../run/operator.js';

/** A part of one axis. */
export const sliceAlong = (x: Tensor, axis: number, part: AxisSlice): Tensor =>
  x.slice(...x.shape.map((_, each) => (each === axis ? part : null)));

/** The view with an axis in another place. */
export const moveAxis = (x: Tensor, from: number, to: number): Tensor =>
  x.transpose(
    x.shape
      .map((_, axis) => axis)
      .toSpliced(from, 1)
      .toSpliced(to, 0, from),
  );

/** As [all the axes before, the axis, all those after]. */
export const around = (x: Tensor, axis: number): Tensor =>
  x.reshape([sizeOf(x.shape.slice(0, axis)), x.shape[axis]!, sizeOf(x.shape.slice(axis + 1))]);

/** A vector as a view that broadcasts along one axis of a shape. One number stays as it is. */
export const alongOnly = (x: Tensor, axis: number, shape: Shape): Tensor =>
  x.reshape(x.size === 1 ? [] : shape.slice(axis).map((_, after) => (after === 0 ? x.size : 1)));

/** Each element's index along an axis, as a view that broadcasts. */
export const positions = (call: Call, axis: number, shape: Shape): Tensor =>
  alongOnly(call.one(Arange, [], { stop: shape[axis] }), axis, shape);
