// Borders that repeat elements of x, as kernel code. `p` is a position on a padded axis, counted from x's first element.
import { z } from '@opyard/core';

/** What a border holds. */
export const mode = z
  .enum(['constant', 'reflect', 'edge', 'wrap'])
  .default('constant')
  .describe("What the border holds, as in NumPy: one value, x mirrored about its ends, x's ends, or x repeated.");

/** The element of an axis of length `n` that position `p` holds. */
export const SOURCES = {
  edge: '(p, n) => clip(p, 0, n - 1)',
  wrap: '(p, n) => remainder(p, n)',
  reflect: '(p, n) => n - 1 - abs(remainder(p, max(2 * n - 2, 1)) - (n - 1))',
};

/** The sum over all positions that hold element `i`. `series(p, step)` sums those a multiple of `step` away from `p`. */
const GATHERED = {
  edge: 'span(i === 0 ? 0 : before + i, i === n - 1 ? length : before + i + 1, 1)',
  wrap: 'series(i, n)',
  // The images' mirror, which repeats the ends.
  symmetric: 'series(i, 2 * n) + series(-1 - i, 2 * n)',
  reflect: 'i === 0 || i === n - 1 ? series(i, max(2 * n - 2, 1)) : series(i, 2 * n - 2) + series(-i, 2 * n - 2)',
};

/** Code that folds the border of one axis of `dy` into its interior. */
export const foldingCode = (how: keyof typeof GATHERED, axis: number, T: string): string => `(dy, index) => {
  const i = index[${axis}], length = dy.shape[${axis}];
  function span(first, end, step) {
    let sum = ${T}(0);
    for (let at = first; at < end; at += step) sum += dy.at(index.with(${axis}, at));
    return sum;
  }
  const series = (p, step) => span(remainder(before + p, step), length, step);
  return ${GATHERED[how]};
}`;
