import { OpyardError, z } from '@opyard/core';
import { badFile } from '../format.js';
import type { Outline } from '../outline.js';
import { arrayOf } from './array.js';
import { about } from '../failures.js';
import { readDocument, type Document } from './metadata.js';
import { levelOf } from './ome.js';
import { storeAt } from './stores/index.js';
import { OWN_PREFIX, type Store } from './stores/store.js';
import type { OpenZarrOptions, ZarrArray } from './types.js';
import { checked } from '../options.js';

/** The file that marks an unfinished array, and holds the metadata that it will have. */
export const MARK = `${OWN_PREFIX}draft.json`;

const OPTIONS = z.object({
  level: z.int().nonnegative(),
  concurrency: z.int().positive(),
  cache: z.number().nonnegative(),
});

/** The metadata of the array or group in a store, in either version. */
export async function nodeIn(store: Store): Promise<Document | undefined> {
  let refusal: unknown;
  for (const key of ['zarr.json', '.zarray', '.zgroup']) {
    // A server that hides its list of files answers 403 for one that is not there.
    const document = await readDocument(store, key).catch((error: unknown) => {
      if (!/answers 403/.test(String(error))) throw error;
      refusal ??= error;
    });
    if (document) return document;
  }
  if (refusal) throw refusal;
  return undefined;
}

/** Whether metadata is that of a group of arrays. */
export const isGroup = ({ key, json }: Document) => key === '.zgroup' || json.node_type === 'group';

async function existingNode(store: Store): Promise<Document> {
  const node = await nodeIn(store);
  if (node) return node;
  if (await store.get(MARK)) throw badFile('It is unfinished. Run the job that writes it again, and it will resume.');
  throw badFile('No Zarr array is there: it has no zarr.json and no .zarray.');
}

function openArray(store: Store, node: Document, options: OpenZarrOptions): ZarrArray {
  if (isGroup(node)) throw badFile(`It is a group. Name one of its arrays, as ${store.child('NAME').location}.`);
  // A chunk that is not stored holds the fill value, unless it went with the rest of its array.
  return arrayOf(store, node, options, async () => {
    if ((await readDocument(store, node.key))?.text === node.text) return;
    throw badFile('It was replaced or removed after it was opened.');
  });
}

/** An array, with what the OME-Zarr image that it belongs to says of it. */
export async function openWithOutline(location: string, given: OpenZarrOptions) {
  const options = checked(OPTIONS, given);
  const store = storeAt(location);
  const node = await existingNode(store);
  const attributes = node.key === '.zgroup' ? (await readDocument(store, '.zattrs'))?.json : node.json.attributes;
  const level = isGroup(node) ? levelOf(attributes, options.level ?? 0) : undefined;
  if (!level && options.level && !isGroup(node)) {
    throw new OpyardError('BAD_ARGUMENT', `It has no level ${options.level}: it is one array, not an OME-Zarr image.`);
  }
  const { path, ...notes } = level ?? {};
  const inner = path === undefined ? store : store.child(path);
  const array = openArray(inner, inner === store ? node : await existingNode(inner), options);
  const outline: Outline = { dtype: array.dtype, shape: array.shape, chunks: array.chunks, ...notes };
  return { array, outline };
}

/** Opens an array, or a level of an OME-Zarr image. */
export const openZarr = (location: string, options: OpenZarrOptions = {}): Promise<ZarrArray> =>
  about(location, async () => (await openWithOutline(location, options)).array);
