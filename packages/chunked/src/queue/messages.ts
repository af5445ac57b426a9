// What passes through the queue.
import { OpyardError, messageOf, type ErrorCode } from '@opyard/core';

/** The data of a BullMQ job. */
export interface Order {
  readonly task: unknown;
  /** The job's bound on memory, which each of its workers keeps. */
  readonly memory: number;
}

/** How often a task is tried before it fails its job. */
export const ATTEMPTS = 3;
/** How often a task may lose its worker, and be given to another. */
export const MOST_LOST = 3;

/** A failure as text, which is all that BullMQ keeps of one. */
export const reportOf = (error: unknown, worker: string): string =>
  `${error instanceof OpyardError ? error.code : 'KERNEL_FAILED'} ${worker} ${messageOf(error)}`;

/** The error of a job whose task has failed for good. */
export function errorOf(report: string): OpyardError {
  const [, code, worker, message] = /^([A-Z_]+) (\S+) (.*)$/s.exec(report) ?? [];
  if (code) return new OpyardError(code as ErrorCode, `A task failed ${ATTEMPTS} times, last on ${worker}: ${message}`);
  const lost = `A task lost its worker ${MOST_LOST + 1} times. It may be what ends them, as by using too much memory.`;
  return new OpyardError('KERNEL_FAILED', /stalled/.test(report) ? lost : `A task failed: ${report}`);
}
