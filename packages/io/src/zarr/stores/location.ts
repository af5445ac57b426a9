import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { OpyardError } from '@opyard/core';

const refused = (reason: string) => new OpyardError('BAD_ARGUMENT', reason);

/** One spelling for each place: an absolute path or a URL, with no `..` and no slash at its end. */
export function locationOf(given: string): string {
  if (typeof given !== 'string' || !given) throw refused('A Zarr array is named by a path or a URL, in a string.');
  const scheme = /^([a-z][a-z\d+]+):\/\//i.exec(given)?.[1]!.toLowerCase();
  if (!scheme || scheme === 'file') return resolve(scheme ? fileURLToPath(given) : given);
  if (scheme === 's3') {
    const parts = given.slice('s3://'.length).split('/').filter(Boolean);
    if (/^[\w][\w.-]+$/.test(parts[0] ?? '') && !parts.some((part) => /^\.\.?$/.test(part))) {
      return `s3://${parts.join('/')}`;
    }
    throw refused("A place on S3 is s3://bucket/path, with no '.' or '..' in the path.");
  }
  if (!/^https?$/.test(scheme)) throw refused(`Zarr is read from folders, HTTP and s3://, not from ${scheme}://.`);
  if (!URL.canParse(given)) throw refused('It is not a valid URL.');
  const { origin, pathname, search, username, password } = new URL(given);
  if (username || password) throw refused('A URL of an array cannot hold a name or a password.');
  return origin + pathname.replace(/\/+$/, '') + search;
}
