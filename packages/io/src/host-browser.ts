import { OpyardError } from '@opyard/core';

/** In a browser, a path is a URL. */
export async function readBytes(path: string | URL): Promise<Uint8Array> {
  const response = await fetch(path);
  if (!response.ok) throw new OpyardError('BAD_FILE', `It cannot be read: the server answers ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** A page has no files to write. */
export function writeBytes(_path: string | URL, _bytes: Uint8Array): Promise<void> {
  return Promise.reject(new OpyardError('BAD_ARGUMENT', 'A browser cannot write to a path. Use toBytes.'));
}
