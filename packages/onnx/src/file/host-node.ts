import { createReadStream } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '@opyard/core';
import { badFile } from '../errors.js';
import { cutShort, type Extent, type ModelFiles } from './tensors.js';

const unreadable = (what: string) => (cause: unknown) =>
  Promise.reject(badFile(`${what} cannot be read: ${messageOf(cause)}`));

async function readExtent(folder: string, extent: Extent): Promise<Uint8Array> {
  const { location, offset, length } = extent;
  const failed = unreadable(`The external data '${location}'`);
  // A link may lead anywhere, so it is the real paths that are compared.
  const [root, path] = await Promise.all([realpath(folder), realpath(join(folder, location))]).catch(failed);
  const way = relative(root, path);
  if (way.split(sep)[0] === '..' || isAbsolute(way))
    throw badFile(`The external data '${location}' is outside the model's folder.`);
  const stats = await stat(path).catch(failed);
  if (!stats.isFile()) throw badFile(`The external data '${location}' is not a file.`);
  if (offset + length > stats.size) throw cutShort(extent, stats.size);
  const bytes = new Uint8Array(length);
  if (length === 0) return bytes;
  let filled = 0;
  const parts = createReadStream(path, { start: offset, end: offset + length - 1, highWaterMark: 2 ** 22 });
  for await (const part of parts as AsyncIterable<Buffer>) filled += part.copy(bytes, filled);
  if (filled < length) throw cutShort(extent, offset + filled);
  return bytes;
}

/** A model on disk. External data is read one tensor at a time, so its files may be of any size. */
export async function openModel(path: string | URL): Promise<ModelFiles> {
  const bytes = await readFile(path).catch(unreadable('It'));
  const folder = dirname(typeof path === 'string' ? path : fileURLToPath(path));
  return { bytes, readExtent: (extent) => readExtent(folder, extent) };
}
