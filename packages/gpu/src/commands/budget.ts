// A system resets a GPU that stays on one submission for too long, Windows after 2 s, and every tensor is lost. So
// work is estimated, in simple operations of one thread, and is handed over a budget at a time.
import { OpyardError, describeValue } from '@opyard/core';

/** How much a dispatch, and a submission, may hold. */
export interface Budget {
  readonly work: number;
  /** No dispatch is cut finer than this many workgroups: they run side by side, so fewer would end no sooner. */
  readonly fewest: number;
}

/** Half a second of an integrated GPU that does 2^36 operations a second. */
const SLOW: Budget = { work: 2 ** 35, fewest: 32 };
/** NVIDIA's slowest since 2016 is about four times as fast, and its largest needs long dispatches to stay full. */
const NVIDIA: Budget = { work: 2 ** 37, fewest: 1024 };

/** Moving a byte to or from memory takes as long as this many operations. */
export const BYTE_WORK = 4;

/** The budget of an adapter, unless the application gives its own. */
export function budgetOf({ vendor, architecture = '' }: Partial<GPUAdapterInfo>, maxWork: number | undefined): Budget {
  if (maxWork !== undefined) return { work: maxWork, fewest: 1 };
  return vendor === 'nvidia' && !/fermi|kepler|maxwell/.test(architecture) ? NVIDIA : SLOW;
}

/** Refuses a `gpu.maxWork` that is no budget. */
export function checkMaxWork(maxWork: unknown): void {
  if (maxWork === undefined || (typeof maxWork === 'number' && maxWork >= 1)) return;
  const reason = `'gpu.maxWork' is a number of operations, such as 2 ** 34 or Infinity, not ${describeValue(maxWork)}.`;
  throw new OpyardError('BAD_CONFIG', reason);
}
