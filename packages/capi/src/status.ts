import { OpyardError, type ErrorCode } from '@opyard/core';

/** What a call of the C API returns. The numbers are those of PaddlePaddle's `paddle_error`. */
export const Status = Object.freeze({
  NO_ERROR: 0,
  /** The handle is null, "none" or destroyed, or an array is missing. */
  NULLPTR: 1,
  /** A row, an index or an array's length does not fit the matrix. */
  OUT_OF_RANGE: 2,
  /** The call is for dense matrices and the handle is sparse, or the reverse. */
  NOT_SUPPORTED: 4,
  UNDEFINED_ERROR: -1,
});
export type Status = (typeof Status)[keyof typeof Status];

const BY_CODE: Partial<Record<ErrorCode, Status>> = {
  DISPOSED: Status.NULLPTR,
  OUT_OF_RANGE: Status.OUT_OF_RANGE,
  SHAPE_MISMATCH: Status.OUT_OF_RANGE,
};

/** The status for something that was thrown. */
export function statusOf(thrown: unknown): Status {
  return (thrown instanceof OpyardError && BY_CODE[thrown.code]) || Status.UNDEFINED_ERROR;
}
