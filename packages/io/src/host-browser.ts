import { OpyardError, messageOf } from '@opyard/core';
import type { Written } from './format.js';
import { sourceOf, type Source } from './source.js';

/** A page hears only what its browser says. */
export const systemReason = (cause: unknown) => messageOf(cause);

/** In a browser, a path is a URL. */
export async function readBytes(path: string | URL): Promise<Uint8Array> {
  const response = await fetch(path);
  if (!response.ok) throw new OpyardError('BAD_FILE', `It cannot be read: the server answers ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Not every server gives parts of a file, so all of it is fetched. */
export async function withSource<Result>(path: string | URL, work: (source: Source) => Result): Promise<Result> {
  return work(sourceOf(await readBytes(path)));
}

/** A page has no files to write. */
export async function writeFiles(files: readonly Written[]): Promise<void> {
  await Promise.all(files.map(async ([, bytes]) => bytes));
  throw new OpyardError('BAD_ARGUMENT', 'A browser cannot write to a path. Use toBytes.');
}

/** Zarr's codecs would weigh on every page. */
export const loadZarr = () => Promise.reject(new OpyardError('BAD_ARGUMENT', 'Zarr is read and written only in Node.'));

/** A page has no files to stream. */
export const loadConverter = () => Promise.reject(new OpyardError('BAD_ARGUMENT', 'convert works only in Node.'));
