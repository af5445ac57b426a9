import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { OpyardError, messageOf } from '@opyard/core';
import writeFileAtomic from 'write-file-atomic';

/** The system's own words, without the name of a temporary file that the user never gave. */
function failure(action: string, cause: unknown): OpyardError {
  const { code, errno = 0 } = cause as NodeJS.ErrnoException;
  if (code === 'ERR_FS_FILE_TOO_LARGE') return new OpyardError('LIMIT', 'A file to load has at most 2 GiB.', { cause });
  const reason = getSystemErrorMap().get(errno)?.[1] ?? messageOf(cause);
  return new OpyardError('BAD_FILE', `It cannot be ${action}: ${reason}.`, { cause });
}

/** All of a file. */
export function readBytes(path: string | URL): Promise<Uint8Array> {
  return readFile(path).catch((cause: unknown) => Promise.reject(failure('read', cause)));
}

/** Replaces a file whole, or leaves it as it was. */
export async function writeBytes(path: string | URL, bytes: Uint8Array): Promise<void> {
  try {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    await writeFileAtomic(typeof path === 'string' ? path : fileURLToPath(path), buffer);
  } catch (cause) {
    throw failure('written', cause);
  }
}
