import type { TensorSpec } from '@opyard/core';

/** The kind of a mistake. */
export type Check =
  | ('declaration' | 'example' | 'error' | 'disagreement' | 'gradient' | 'chunking')
  | ('unwritten' | 'stray-write' | 'input-changed' | 'leak' | 'unrepeatable')
  | ('view' | 'add' | 'overlap');

/** One mistake, with the smallest call that was found to show it. */
export interface CheckFailure {
  readonly check: Check;
  /** All of the rest, and what was wrong, in a sentence or two. */
  readonly message: string;
  /** The kernel at fault and where it ran. A mistake in the declaration has neither, and no call. */
  readonly kernel?: string;
  readonly device?: string;
  /** The shape and dtype of each tensor input, and null for a scalar or an omitted one. */
  readonly inputs?: readonly (TensorSpec | null)[];
  readonly config?: object;
}

/** What `checkFunction` found. */
export interface CheckReport {
  readonly ok: boolean;
  /** At most one for each kind of mistake, kernel and device. */
  readonly failures: readonly CheckFailure[];
  /** What could not be checked, and why. */
  readonly notes: readonly string[];
  /** How many times a kernel was run. */
  readonly runs: number;
}
