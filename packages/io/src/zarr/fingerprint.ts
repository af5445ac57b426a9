import { createHash, randomUUID } from 'node:crypto';
import { chunksIn, wholeOf } from './grid.js';
import { inLanes } from './lanes.js';
import { familyFor, familyOf, keyOf, type Metadata } from './metadata.js';
import type { Entry, Store } from './stores/store.js';

/** The versions of an array's files, asked for one by one. If the store does not tell one, they never match again. */
async function askedEntries(store: Store, { shape, chunks, naming }: Metadata): Promise<Entry[]> {
  const entries: Entry[] = [];
  let known = true;
  function* keys() {
    for (const index of chunksIn(wholeOf(shape), chunks)) {
      if (!known) return;
      yield keyOf(naming, index);
    }
  }
  await inLanes(keys(), 32, async (key) => {
    const version = await store.versionOf?.(key);
    known &&= version !== undefined;
    entries.push({ key, version: version ?? randomUUID() });
  });
  return entries;
}

/** A hash of how an array is stored. Its attributes do not count. */
export const stampOf = (metadata: Metadata): string =>
  createHash('sha256').update(JSON.stringify(metadata)).digest('hex').slice(0, 16);

/**
 * A hash of an array's place, its metadata and its files' versions, which two arrays from one archive may share. The
 * chunks of an array that is to replace it do not count.
 */
export async function fingerprintOf(store: Store, metadata: Metadata, text: string): Promise<string> {
  const family = familyFor(metadata.naming, metadata.shape);
  const entries = await (store.entries?.() ?? askedEntries(store, metadata));
  const lines = entries.filter(({ key }) => familyOf(key) === family).map(({ key, version }) => `${key} ${version}\n`);
  return lines
    .sort()
    .reduce((hash, line) => hash.update(line), createHash('sha256').update(`${store.location}\n${text}`))
    .digest('hex');
}
