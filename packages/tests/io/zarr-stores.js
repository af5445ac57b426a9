import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** What make-zarr.py wrote with zarr-python, by name. Those with a `dtype` and a `shape` hold `pattern`. */
export const STORES = JSON.parse(readFileSync(new URL('zarr-stores.json', import.meta.url), 'utf8'));

let count = 0;

/** Writes a store into a new folder under `parent`, and gives its path. */
export function unpack(name, parent) {
  const folder = join(parent, `${name}-${count++}.zarr`);
  for (const [key, text] of Object.entries(STORES[name].files)) {
    mkdirSync(dirname(join(folder, key)), { recursive: true });
    writeFileSync(join(folder, key), Buffer.from(text, 'base64'));
  }
  return folder;
}
