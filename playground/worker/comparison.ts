import type { Tensor, TypedArray } from 'opyard';
import { levelsOf } from '../levels.js';
import type { Result } from '../messages.js';

/** Reads a tensor, and finds its range. */
export async function resultOf(tensor: Tensor): Promise<Result> {
  const { dtype, shape, size } = tensor;
  const values = await tensor.read();
  const levelAt = levelsOf({ dtype, values });
  let [low, high, notFinite] = [Infinity, -Infinity, 0];
  for (let i = 0; i < size; i++) {
    const level = levelAt(i);
    if (!Number.isFinite(level)) notFinite++;
    else {
      low = Math.min(low, level);
      high = Math.max(high, level);
    }
  }
  return { dtype, shape, values, notFinite, range: low <= high ? [low, high] : undefined };
}

/** The largest absolute difference between two devices' results. Two NaNs are equal; one alone gives NaN. */
export function largestDifference(ours: readonly TypedArray[], theirs: readonly TypedArray[]): number {
  let largest = 0;
  ours.forEach((values, output) => {
    const others = theirs[output]!;
    for (let i = 0; i < values.length; i++) {
      if (Object.is(values[i], others[i])) continue;
      // Both are numbers or both are bigints, which subtract exactly.
      largest = Math.max(largest, Math.abs(Number((values[i] as number) - (others[i] as number))));
    }
  });
  return largest;
}
