import { OpyardError, messageOf, suggestion } from '@opyard/core';
import { ZipPassThrough, unzipSync, zipSync } from 'fflate';
import { viewOf } from '../bytes.js';
import { DEFLATE_RATIO, badFile, quoted, type StoredArray } from '../format.js';
import type { SaveOptions } from '../options.js';
import { npy } from './npy.js';

const END_OF_DIRECTORY = 0x06054b50;

/** The checksum of each member, in the directory's order. fflate neither checks nor reports them. */
function checksumsIn(bytes: Uint8Array): number[] {
  const view = viewOf(bytes);
  let end = bytes.length - 22;
  while (end >= 0 && view.getUint32(end, true) !== END_OF_DIRECTORY) end--;
  if (end < 0) throw badFile('It has no zip directory: it is truncated, or not a .npz file.');
  let at = view.getUint32(end + 16, true);
  return Array.from({ length: view.getUint16(end + 10, true) }, () => {
    const checksum = view.getInt32(at + 16, true);
    at += 46 + view.getUint16(at + 28, true) + view.getUint16(at + 30, true) + view.getUint16(at + 32, true);
    return checksum;
  });
}

function checksumOf(bytes: Uint8Array): number {
  const member = new ZipPassThrough('');
  member.ondata = () => {};
  member.push(bytes, true);
  return member.crc;
}

/** The arrays of a .npz file by name, or just the one named `only`. */
export function readArchive(bytes: Uint8Array, only?: string): Map<string, StoredArray> {
  const checksums = checksumsIn(bytes);
  const members = new Map<string, number>();
  let [index, claimed] = [0, 0];
  const files = unzipSync(bytes, {
    filter({ name, size, originalSize }) {
      const checksum = checksums[index++];
      if (checksum === undefined) throw badFile('Its zip directory is damaged.');
      if (!name.endsWith('.npy') || name.startsWith('__MACOSX/')) return false;
      members.set(name.slice(0, -4), checksum);
      if (only !== undefined && name !== `${only}.npy`) return false;
      claimed += originalSize;
      if (size > bytes.length || claimed > bytes.length * DEFLATE_RATIO) {
        throw badFile(`Its member ${quoted(name)} claims ${originalSize} bytes, more than the file can hold.`);
      }
      return true;
    },
  });
  const names = [...members.keys()];
  if (index > 0 && names.length === 0) throw badFile('It is a zip archive with no .npy file in it.');
  if (only !== undefined && !members.has(only)) {
    const held = names.slice(0, 20).map(quoted).join(', ') || 'none';
    throw badFile(`It has no array named ${quoted(only)}.${suggestion(only, names) || ` It has: ${held}.`}`);
  }
  const read = (name: string) => {
    try {
      const member = files[`${name}.npy`]!;
      if (checksumOf(member) !== members.get(name)) throw badFile('It is damaged: its checksum is wrong.');
      return npy.read(member, {});
    } catch (error) {
      throw badFile(`In the array ${quoted(name)}: ${messageOf(error)}`);
    }
  };
  return new Map((only === undefined ? names : [only]).map((name) => [name, read(name)]));
}

/** A .npz file of named arrays. */
export function writeArchive(arrays: ReadonlyMap<string, StoredArray>, { compression }: SaveOptions): Uint8Array {
  if (compression === 'lzw') throw new OpyardError('BAD_ARGUMENT', "A .npz file's compression is 'none' or 'deflate'.");
  const files = Object.fromEntries(Array.from(arrays, ([name, array]) => [`${name}.npy`, npy.write(array, {})]));
  // A fixed date gives the same bytes for the same arrays.
  return zipSync(files, { level: compression === 'deflate' ? 6 : 0, mtime: new Date(1980, 0, 2) });
}
