import { BufferArg, normalizeAxis } from '@opyard/core';

/** An argument with one of its axes moved to the end, where a Vectorize or a sort works along it. */
export function axisLast(arg: BufferArg, given: number): BufferArg {
  const axes = [...arg.shape.keys()];
  const axis = normalizeAxis(given, axes.length);
  return axis === axes.length - 1
    ? arg
    : new BufferArg(arg.tensor.transpose([...axes.toSpliced(axis, 1), axis]), arg.mode);
}
