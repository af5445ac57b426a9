// The sort for whatever a device has no radix sort for. Each round merges neighbouring runs, and each element of its
// result finds its source by a binary search, so all are independent.
import type { BufferArg, KernelContext, Tensor } from '@opyard/core';
import { copyInto } from '../movement/parts.js';
import { Generate } from '../primitives/functions.js';
import { SEARCH } from './search.js';

/** NumPy's order. Complex numbers go by which parts are NaN, then by the real part, then by the imaginary one. */
const BEFORE = /* js */ `
function before(a, b) {
  const less = (x, y) => x < y || (isNaN(y) && !isNaN(x));
  const group = (x) => 2 * int32(isNaN(real(x))) + int32(isNaN(imag(x)));
  if (group(a) !== group(b)) return group(a) < group(b);
  return less(real(a), real(b)) || (!less(real(b), real(a)) && less(imag(a), imag(b)));
}`;

const mergeCode = (ordered: boolean) => `(values, ${ordered ? 'order, ' : ''}[row, i]) => {
  ${SEARCH}
  ${BEFORE}
  const at = (k) => values.at(row, k);
  const place = i & (2 * width - 1), left = i - place;
  const right = min(left + width, values.shape[1]), end = min(right + width, values.shape[1]);
  // Of the elements that come before this place, 'taken' are from the left run.
  const least = max(0, place - (end - right));
  const taken = least + countWhile(min(place, right - left) - least, (k) =>
    !before(at(right + place - least - k - 1), at(left + least + k)));
  const a = left + taken, b = right + place - taken;
  const source = a < right && (b >= end || !before(at(b), at(a))) ? a : b;
  return ${ordered ? '[at(source), order.at(row, source)]' : 'at(source)'};
}`;

const MERGE = { values: mergeCode(false), ordered: mergeCode(true) };

/**
 * Merges the sorted runs of `run` elements, a power of two, in each row. It takes the values, and perhaps their int32
 * order, and disposes them. It gives the last of the two.
 */
export function mergeRuns(call: KernelContext['call'], runs: readonly Tensor[], run: number): Tensor {
  const { shape } = runs[0]!;
  const code = runs.length > 1 ? MERGE.ordered : MERGE.values;
  let sorted = runs;
  for (let width = run; width < shape[1]!; width *= 2) {
    const merged = call(Generate, sorted, { shape, constants: { width }, code });
    for (const tensor of sorted) tensor.dispose();
    sorted = merged;
  }
  return sorted.at(-1)!;
}

/** Sorts the last axis of `x` into `y`, or with `argSort` gives the indices that do. */
export function mergeSortInto(
  { call, calc }: Pick<KernelContext, 'call' | 'calc'>,
  x: Tensor,
  y: BufferArg,
  argSort: boolean,
): void {
  if (x.size === 0) return;
  const rows = x.reshape([-1, x.shape.at(-1)!]);
  const order = argSort ? call(Generate, [], { shape: rows.shape, code: '([row, i]) => i' }) : [];
  copyInto(calc, mergeRuns(call, [rows, ...order], 1).reshape(x.shape), y);
}
