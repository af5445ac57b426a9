// A window whose corner is in a tensor, so that the replay of a recording can move it.
import { OpyardError, formatSpec, isInteger, sameShape, type Shape, type TensorSpec } from '@opyard/core';

/** Refuses a corner that is given twice, or not at all, or that is not an index into `whole`. */
export function checkCorner(corner: TensorSpec | undefined, configured: unknown, whole: TensorSpec): void {
  if (!corner === !configured)
    throw new OpyardError('BAD_CONFIG', "'corner' must be either in the config or an input, and not both.");
  if (!corner) return;
  const rank = whole.shape.length;
  if (!sameShape(corner.shape, [rank]))
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `'corner' must have shape [${rank}] for ${formatSpec(whole)}, but is ${formatSpec(corner)}.`,
    );
  if (!isInteger(corner.dtype))
    throw new OpyardError(
      'DTYPE_MISMATCH',
      `'corner' must hold integers, but is ${formatSpec(corner)}. Make it with { dtype: 'int32' }.`,
    );
  if (whole.shape.some((length) => length >= 2 ** 31))
    throw new OpyardError('LIMIT', "With 'corner' in a tensor, an axis has fewer than 2^31 elements.");
}

/** What a corner that is out of range is told. */
export const OUTSIDE = "The window at 'corner' does not lie inside the tensor.";

/**
 * Kernel source that checks the tensor `corner`, and the constants that it needs. It declares `start0`, `start1` and so
 * on, which stay inside the whole even where the check fails.
 */
export function cornerCode(whole: Shape, window: Shape) {
  const lines = whole.map(
    (_, axis) => `
    const given${axis} = int64(corner.at(${axis})), fits${axis} = given${axis} >= 0 && given${axis} <= room${axis};
    const start${axis} = fits${axis} ? int32(given${axis}) : int32(0);`,
  );
  const fits = ['true', ...whole.map((_, axis) => `fits${axis}`)].join(' && ');
  return {
    code: `${lines.join('')}\ncheck(${fits}, "${OUTSIDE}");`,
    constants: Object.fromEntries(whole.map((length, axis) => [`room${axis}`, length - window[axis]!])),
  };
}

/** Kernel source for the index `i`, moved by the corner in one direction. */
export const movedIndex = (shape: Shape, sign: '+' | '-'): string =>
  `[${shape.map((_, axis) => `i[${axis}] ${sign} start${axis}`).join(', ')}]`;
