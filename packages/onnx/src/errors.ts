import { OpyardError, messageOf } from '@opyard/core';

/** A model that breaks ONNX's rules. */
export const badFile = (reason: string) => new OpyardError('BAD_FILE', reason);

/** A valid use of an operator that opyard does not have. */
export const unsupported = (what: string) => new OpyardError('NO_KERNEL', `${what} is not supported.`);

/** A failure with the place where it arose in front. One that is not ours comes from a model that makes no sense. */
export function within(place: string, cause: unknown): OpyardError {
  if (cause instanceof OpyardError) return new OpyardError(cause.code, cause.message, { call: place, cause });
  return new OpyardError('BAD_FILE', `It is damaged: ${messageOf(cause)}`, { call: place, cause });
}
