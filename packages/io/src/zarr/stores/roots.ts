// Keeps some work to a few folders and URLs. The stores ask before each file that they touch, since a link can lie
// anywhere inside an array.
import { AsyncLocalStorage } from 'node:async_hooks';
import { readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { OpyardError } from '@opyard/core';
import { locationOf } from './location.js';

const confinement = new AsyncLocalStorage<readonly string[]>();

/** Where a path leads, though it or the target of a link in it may not exist yet. */
async function destinationOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!/^(ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    const folder = await destinationOf(dirname(path));
    const target = await readlink(path).catch(() => undefined);
    if (target === undefined) return join(folder, basename(path));
    // A '..' in the target applies after the links before it, so it is not simplified here.
    return destinationOf(isAbsolute(target) ? target : folder + sep + target).then((found) => resolve(found));
  }
}

/** Whether the work under way is kept to some roots. */
export const isConfined = () => confinement.getStore() !== undefined;

/** Refuses a path or URL that leads outside the roots of the work under way, if it has any. */
export async function checkRoots(location: string): Promise<void> {
  const roots = confinement.getStore();
  if (!roots) return;
  const local = isAbsolute(location);
  const [place, slash] = local ? [await destinationOf(location), sep] : [location.replace(/\?.*/s, ''), '/'];
  // A server may decode a slash before it resolves a '..'.
  const plain = !/^https?:.*%(2f|5c)/is.test(place);
  if (plain && roots.some((root) => (place + slash).startsWith(root.endsWith(slash) ? root : root + slash))) return;
  const what = local && place !== location ? `${location} leads by a link` : `${place} is`;
  throw new OpyardError('BAD_ARGUMENT', `${what} outside this worker's roots: ${roots.join(', ')}.`);
}

async function rootOf(given: string): Promise<string> {
  const root = locationOf(given);
  if (!isAbsolute(root)) return root.replace(/\?.*/s, '');
  if ((await stat(root).catch(() => undefined))?.isDirectory()) return realpath(root);
  throw new OpyardError('BAD_ARGUMENT', `The root ${given} is not a folder.`);
}

/** Gives a way to run work whose arrays must lie under some roots. The `locations` are checked before it starts. */
export async function confineTo(given: readonly string[]) {
  const roots = await Promise.all(given.map(rootOf));
  return <Result>(locations: readonly string[], work: () => Promise<Result>): Promise<Result> =>
    confinement.run(roots, async () => {
      for (const location of locations) await checkRoots(locationOf(location));
      return work();
    });
}
