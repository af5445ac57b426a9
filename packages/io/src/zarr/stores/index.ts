import { OpyardError } from '@opyard/core';
import { folderStore } from './folder.js';
import { httpStore } from './http.js';
import { locationOf } from './location.js';
import { s3Store } from './s3.js';
import type { Store, WritableStore } from './store.js';

/** The store at a path or URL. */
export function storeAt(given: string): Store {
  const location = locationOf(given);
  if (/^https?:/.test(location)) return httpStore(location);
  return location.startsWith('s3:') ? s3Store(location) : folderStore(location);
}

/** The same, for an output. */
export function writableStoreAt(location: string): WritableStore {
  const store = storeAt(location);
  if ('put' in store) return store as WritableStore;
  throw new OpyardError('BAD_ARGUMENT', 'HTTP is only read. Write to a folder, or to s3://.');
}
