import { OpyardError, messageOf } from '@opyard/core';

/** Runs `work`, and puts an array's location in front of any failure. A URL's query and password are left out. */
export async function about<Result>(location: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    const call = String(location).replace(/^(https?:\/\/)(?:[^/]*@)?([^?]*).*/is, '$1$2');
    if (!(cause instanceof OpyardError)) throw new OpyardError('BAD_FILE', messageOf(cause), { call, cause });
    throw cause.call ? cause : new OpyardError(cause.code, cause.reason, { call, cause: cause.cause });
  }
}
