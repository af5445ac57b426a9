// Keeps some work to a few folders and URLs. The stores ask before each file that they touch, since a link can lie
// anywhere inside an array.
import { AsyncLocalStorage } from 'node:async_hooks';
import { lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { OpyardError } from '@opyard/core';
import { locationOf } from './location.js';

const confinement = new AsyncLocalStorage<readonly string[]>();

/** Whether the system's error says that a path leads to nothing. */
export const isAbsent = (error: unknown) => /^(ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '');

/** Where a path leads, though it or the target of a link in it may not exist yet. */
function destinationOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!isAbsent(error)) throw error;
  }
  const folder = destinationOf(dirname(path));
  const own = join(folder, basename(path));
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return own;
  if (!lstatSync(own, { throwIfNoEntry: false })?.isSymbolicLink()) return own;
  // A '..' in the target applies after the links before it, so it is not simplified here.
  const target = readlinkSync(own);
  return destinationOf(isAbsolute(target) ? target : folder + sep + target);
}

/** Whether the work under way is kept to some roots. */
export const isConfined = () => confinement.getStore() !== undefined;

/** Refuses a path or URL that leads outside the roots of the work under way, if it has any. */
export function checkRoots(location: string): void {
  const roots = confinement.getStore();
  if (!roots) return;
  const local = isAbsolute(location);
  const [place, slash] = local ? [destinationOf(location), sep] : [location.replace(/\?.*/s, ''), '/'];
  // A server may decode a slash before it resolves a '..'.
  const plain = !/^https?:.*%(2f|5c)/is.test(place);
  if (plain && roots.some((root) => (place + slash).startsWith(root.endsWith(slash) ? root : root + slash))) return;
  const what = local && place !== location ? `${location} leads by a link` : `${place} is`;
  throw new OpyardError('BAD_ARGUMENT', `${what} outside this worker's roots: ${roots.join(', ')}.`);
}

function rootOf(given: string): string {
  const root = locationOf(given);
  if (!isAbsolute(root)) return root.replace(/\?.*/s, '');
  if (statSync(root, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(root);
  throw new OpyardError('BAD_ARGUMENT', `The root ${given} is not a folder.`);
}

/** Gives a way to run work whose arrays must lie under some roots. The `locations` are checked before it starts. */
export function confineTo(given: readonly string[]) {
  const roots = given.map(rootOf);
  return <Result>(locations: readonly string[], work: () => Promise<Result>): Promise<Result> =>
    confinement.run(roots, async () => {
      for (const location of locations) checkRoots(locationOf(location));
      return work();
    });
}
