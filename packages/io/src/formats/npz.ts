import { OpyardError, messageOf } from '@opyard/core';
import { zipSync } from 'fflate';
import { DEFLATE_RATIO, badFile, namesToRead, quoted, type Archive, type StoredArray } from '../format.js';
import type { SaveOptions } from '../options.js';
import type { Source } from '../source.js';
import { npy } from './npy.js';
import { contentOf, membersOf, openMember, type Member } from './zip.js';

/** Runs `work` on each array of a .npz file, or just on the one named `only`. */
function eachArray<Result>(source: Source, only: string | undefined, work: (member: Member) => Result) {
  const all = membersOf(source);
  const arrays = all.filter(({ name }) => name.endsWith('.npy') && !name.startsWith('__MACOSX/'));
  const members = new Map(arrays.map((member) => [member.name.slice(0, -4), member]));
  const names = [...members.keys()];
  if (all.length > 0 && names.length === 0) throw badFile('It is a zip archive with no .npy file in it.');
  const wanted = namesToRead(names, only);
  // Members may point at the same bytes, so their claims are added up.
  const claimed = arrays.reduce((sum, { size }) => sum + size, 0);
  if (claimed > source.size * DEFLATE_RATIO) throw badFile(`It claims ${claimed} bytes, more than it can hold.`);
  return wanted.map((name) => {
    try {
      return [name, work(members.get(name)!)] as const;
    } catch (error) {
      throw badFile(`In the array ${quoted(name)}: ${messageOf(error)}`);
    }
  });
}

function writeAll(arrays: ReadonlyMap<string, StoredArray>, { compression = 'none' }: SaveOptions): Uint8Array {
  if (!['none', 'deflate'].includes(compression))
    throw new OpyardError('BAD_ARGUMENT', "A .npz file's compression is 'none' or 'deflate'.");
  // Past these, fflate lets the count and the offsets wrap.
  const tooLarge = () => new OpyardError('LIMIT', 'A .npz file to write holds at most 65,535 arrays, and under 4 GiB.');
  if (arrays.size > 65535) throw tooLarge();
  const files = Object.fromEntries(Array.from(arrays, ([name, array]) => [`${name}.npy`, npy.write(array)]));
  if (Object.values(files).some(({ length }) => length >= 2 ** 32 - 1)) throw tooLarge();
  // A fixed date gives the same bytes for the same arrays.
  const archive = zipSync(files, { level: compression === 'deflate' ? 6 : 0, mtime: new Date(1980, 0, 2) });
  if (archive.length >= 2 ** 32 - 1) throw tooLarge();
  return archive;
}

/** NumPy's .npz: a zip archive of .npy files. */
export const npz: Archive = {
  outlineAll: (source, only) =>
    eachArray(source, only, (member) => npy.outline(openMember(source, member))).map(([name, outline]) => ({
      name,
      ...outline,
    })),
  readAll: (source, only, options) => eachArray(source, only, (member) => npy.read(contentOf(source, member), options)),
  writeAll,
};
