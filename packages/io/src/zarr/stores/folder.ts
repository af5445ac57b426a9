// A trip to Node's pool of threads costs far more than a call that the system answers from memory, and a box with a
// halo touches 27 files. So only calls that may wait for a disk go there, and by descriptor, which costs the least.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { mkdir, readdir, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { OpyardError } from '@opyard/core';
import { systemReason } from '../../files.js';
import { allocate } from '../copy.js';
import { inLanes } from '../lanes.js';
import { checkRoots, isAbsent } from './roots.js';
import { OWN_PREFIX, type Entry, type Part, type Range, type WritableStore } from './store.js';

const [open, read, write, close] = [promisify(fs.open), promisify(fs.read), promisify(fs.write), promisify(fs.close)];

const unlessAbsent = <Result>(pending: Promise<Result>) =>
  pending.catch((error: unknown) => (isAbsent(error) ? undefined : Promise.reject(error)));

/** Runs `work` on a path that the roots allow, and words the system's failures. */
async function touching<Result>(path: string, verb: string, work: () => Promise<Result>): Promise<Result> {
  try {
    checkRoots(path);
    return await work();
  } catch (cause) {
    if (cause instanceof OpyardError) throw cause;
    throw new OpyardError('BAD_FILE', `${path} cannot be ${verb}: ${systemReason(cause)}.`, { cause });
  }
}

async function partOf(file: number, range: Range | undefined, into: Uint8Array | undefined): Promise<Part> {
  const { size } = fs.fstatSync(file);
  const start = !range ? 0 : range.start < 0 ? Math.max(0, size + range.start) : range.start;
  const length = Math.max(0, Math.min(range?.length ?? size, size - start));
  if (length >= 2 ** 31) throw new OpyardError('LIMIT', 'A stored chunk has at most 2 GiB.');
  const bytes = into ?? allocate(length);
  let filled = 0;
  for (let got = 1; got > 0 && filled < length; filled += got) {
    got = (await read(file, bytes, filled, length - filled, start + filled)).bytesRead;
  }
  return { bytes: bytes.subarray(0, filled), size };
}

async function writeNew(path: string, bytes: Uint8Array): Promise<void> {
  const file = await open(path, 'wx');
  try {
    // writeFile would go back to the event loop after each 512 KiB, and wait there for a kernel to end.
    for (let done = 0; done < bytes.length;) done += (await write(file, bytes, done)).bytesWritten;
  } finally {
    await close(file);
  }
}

async function entriesUnder(root: string, prefix: string, found: Entry[]): Promise<Entry[]> {
  const folder = join(root, prefix);
  const names = await touching(folder, 'read', () => unlessAbsent(readdir(folder)));
  const folders: string[] = [];
  const wanted = (names ?? []).filter((name) => !name.startsWith(OWN_PREFIX));
  await inLanes(wanted, 8, async (name) => {
    const path = join(folder, name);
    const stats = await touching(path, 'read', () => unlessAbsent(stat(path)));
    if (stats?.isDirectory()) folders.push(name);
    else if (stats) found.push({ key: prefix + name, version: `${stats.size} ${stats.mtimeMs}` });
  });
  for (const name of folders) await entriesUnder(root, `${prefix}${name}/`, found);
  return found;
}

/** A folder on this machine. */
export const folderStore = (location: string): WritableStore => ({
  location,
  child: (path) => folderStore(resolve(location, path)),
  entries: () => entriesUnder(location, '', []),

  get: (key, range, into) =>
    touching(join(location, key), 'read', async () => {
      const file = await unlessAbsent(open(join(location, key), 'r'));
      return file === undefined ? undefined : partOf(file, range, into).finally(() => fs.closeSync(file));
    }),

  names: () => touching(location, 'read', async () => (await unlessAbsent(readdir(location))) ?? []),

  put(key, bytes, check) {
    const [path, temporary] = [join(location, key), join(location, OWN_PREFIX + randomUUID())];
    return touching(path, 'written', async () => {
      checkRoots(location);
      // With a check, the folder is a draft's: it is there, or it must not come back.
      if (!check) await mkdir(location, { recursive: true });
      try {
        await writeNew(temporary, bytes).finally(check);
        await rename(temporary, path).catch(async (error: unknown) => {
          if (!isAbsent(error) || !fs.existsSync(temporary)) throw error;
          await mkdir(dirname(path), { recursive: true });
          await rename(temporary, path);
        });
      } catch (error) {
        await rm(temporary, { force: true });
        throw error;
      }
    });
  },

  remove: (names) =>
    touching(location, 'removed', async () => {
      for (const name of names) await rm(join(location, name), { recursive: true, force: true, maxRetries: 3 });
      // This fails, as it should, unless the folder is empty.
      await rmdir(location).catch(() => {});
    }),
});
