import { sizeOf, type Shape } from '@opyard/core';

/** Larger bands are no faster. */
const AMPLE_BYTES = 2 ** 25;

/**
 * The shape of the boxes to move: whole steps, and as many along the last axes as fit in `room` bytes, since a file is
 * read in runs along those. It covers `preferred`, the other side's chunks, if there is room.
 */
export function bandOf(shape: Shape, steps: Shape, preferred: Shape, width: number, room: number): number[] {
  const whole = shape.map((length) => Math.max(1, length));
  const band = steps.map((step, axis) => Math.min(step, whole[axis]!));
  function grow(goal: Shape, bytes: number): void {
    for (let axis = band.length - 1; axis >= 0; axis--) {
      const [step, fitting] = [steps[axis]!, bytes / width / (sizeOf(band) / band[axis]!)];
      const wanted = Math.min(Math.ceil(goal[axis]! / step) * step, whole[axis]!);
      band[axis] = Math.max(band[axis]!, wanted <= fitting ? wanted : Math.floor(fitting / step) * step);
    }
  }
  grow(preferred, room);
  grow(whole, Math.min(room, AMPLE_BYTES));
  return band;
}
