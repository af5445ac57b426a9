import { OpyardError, messageOf } from '@opyard/core';
import { badFile } from './format.js';

/** A failure as an OpyardError. A parser's own error means a damaged file. */
function explained(cause: unknown): OpyardError {
  if (cause instanceof OpyardError) return cause;
  const message = messageOf(cause);
  const tooLarge = /allocation failed|Invalid (string|typed array) length|string longer/.test(message);
  return tooLarge
    ? new OpyardError('LIMIT', 'It is too large to hold in memory.')
    : badFile(`It is damaged: ${message}`);
}

/** Runs `work`, and puts the file's name in front of any failure that names nothing else. */
export async function about<Result>(path: string | URL, work: () => Promise<Result>): Promise<Result> {
  if (typeof path !== 'string' && !(path instanceof URL)) {
    throw new OpyardError('BAD_ARGUMENT', 'A file is named by a string or a URL. fromBytes reads bytes.');
  }
  try {
    return await work();
  } catch (cause) {
    // A URL's password and query may be secrets.
    const named = String(path).replace(/^(https?:\/\/)(?:[^/]*@)?([^?]*).*/is, '$1$2');
    const { code, reason, call = named } = explained(cause);
    throw new OpyardError(code, reason, { call, cause });
  }
}
