// A batch of sequences is a matrix of their steps, and the offsets of the row where each begins and the last ends.
import {
  OpyardError,
  formatSpec,
  type BufferArg,
  type KernelContext,
  type Tensor,
  type TensorSpec,
} from '@opyard/core';
import { Generate } from '../primitives/functions.js';
import { expectIntegers } from './arguments.js';

/** Refuses offsets of the wrong shape or dtype. Their values are checked when a kernel runs. */
export function checkOffsets(offsets: TensorSpec): void {
  if (offsets.shape.length !== 1 || offsets.shape[0] === 0) {
    const reason = `'offsets' must be a vector with one entry more than there are sequences, but is ${formatSpec(offsets)}.`;
    throw new OpyardError('SHAPE_MISMATCH', reason);
  }
  expectIntegers('offsets', offsets);
}

const CHECKED = `(offsets, [k]) => {
  const offset = int64(offsets.at(k));
  check(k > 0 || offset === 0, 'The offsets must begin with 0.');
  check(k < offsets.shape[0] - 1 || offset === rows, 'The offsets must end with the number of rows.');
  check(k === 0 || offset >= int64(offsets.at(k - 1)), 'The offsets must not decrease.');
  return int32(offset);
}`;

// A binary search for the last sequence that begins at or before the row, which passes over empty ones.
const BOUNDS = `(offsets, [row]) => {
  let sequence = 0;
  for (let step = firstStep; step > 0; step >>= 1) {
    if (sequence + step < offsets.shape[0] && offsets.at(sequence + step) <= row) sequence += step;
  }
  return [offsets.at(sequence), offsets.at(sequence + 1)];
}`;

/**
 * Checks the offsets, and gives them as int32, then for each row where its sequence starts and ends. Whatever is computed
 * from these fails with them, and a bad offset is found before any output is written.
 */
export function locate(call: KernelContext['call'], given: BufferArg, rows: number) {
  const [offsets] = call(Generate, [given], { shape: given.shape, code: CHECKED, constants: { rows } }) as [Tensor];
  const constants = { firstStep: 2 ** Math.floor(Math.log2(given.size)) };
  const [starts, ends] = call(Generate, [offsets], { shape: [rows], code: BOUNDS, constants }) as [Tensor, Tensor];
  return { offsets, starts, ends };
}

/** Three steps in two sequences, for examples. */
export const EXAMPLE_BATCH = {
  x: { shape: [3, 1], data: [1, 2, 3] },
  offsets: { dtype: 'int32', data: [0, 2, 3] },
} as const;
