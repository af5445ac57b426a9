// A reader finds an array by its zarr.json, so that is written last. An array that replaces another is written beside
// it, with its keys spelt another way. One write of zarr.json then switches readers over, even on S3, which cannot rename.
import { randomUUID } from 'node:crypto';
import { extname } from 'node:path';
import { OpyardError, bytesOf, formatSpec, sizeOf, z } from '@opyard/core';
import { badFile } from '../format.js';
import { checked } from '../options.js';
import { COPIES_IN_A_CODEC, arrayOf } from './array.js';
import { COMPRESSORS } from './compressors.js';
import { copyBox, isShared, release, stridesOf } from './copy.js';
import { zeroOf } from './elements.js';
import { about } from '../failures.js';
import { knownFormat } from '../formats/index.js';
import { objectionOfGroups } from './groups.js';
import { chunksIn, defaultChunks, gridOf, partIn, wholeOf, type Position } from './grid.js';
import { ANY_OBJECT, checkChunkSize, familyFor, familyOf, keyOf, metadataOf } from './metadata.js';
import { parsed, readDocument, type Naming } from './metadata.js';
import { isZarr } from './names.js';
import { MARK, isGroup, nodeIn } from './open.js';
import { writableStoreAt } from './stores/index.js';
import { OWN_PREFIX, type WritableStore } from './stores/store.js';
import type { CreateZarrOptions, ZarrDraft } from './types.js';

const OPTIONS = z.object({
  shape: z.array(z.int().nonnegative()),
  dtype: z.dtype(),
  chunks: z.array(z.int().positive()),
  compression: z.enum(['none', 'zstd', 'blosc', 'gzip']),
  overwrite: z.boolean(),
  job: z.string(),
});

const MARK_SCHEMA = z.object({ job: z.string(), metadata: ANY_OBJECT });
type Mark = ReturnType<typeof MARK_SCHEMA.parse>;

const NAMINGS: readonly Naming[] = [
  { prefixed: true, separator: '/' },
  { prefixed: true, separator: '.' },
  { prefixed: false, separator: '.' },
];

const isChunkName = (name: string) => /^(c|\d+)(\.\d+)*$/.test(name);
const encoded = (json: unknown) => new TextEncoder().encode(`${JSON.stringify(json, null, 2)}\n`);

/** Deletes some files, then the chunks of some families and all that drafts have left, but for the mark. */
async function sweep(store: WritableStore, first: readonly string[], families: readonly (string | undefined)[]) {
  const isLeftOver = (name: string) =>
    isChunkName(name) ? families.includes(familyOf(name)) : name.startsWith(OWN_PREFIX);
  const names = await store.names();
  await store.remove(names.filter((name) => first.includes(name)));
  await store.remove(names.filter((name) => name !== MARK && isLeftOver(name)));
}

/** The family of the keys of the array that some metadata describes. */
function familyIn(json: Mark['metadata']): string {
  const { naming, shape } = metadataOf(json);
  return familyFor(naming, shape);
}

async function markIn(store: WritableStore): Promise<Mark | undefined> {
  const document = await readDocument(store, MARK);
  return document && parsed(MARK_SCHEMA, document.json);
}

function draftOf(store: WritableStore, mark: Mark): ZarrDraft {
  const text = JSON.stringify(mark);
  const array = arrayOf(store, { text, json: mark.metadata }, {}, (name) => {
    throw badFile(`${name} has not been written.`);
  });
  const { shape, dtype, chunks, location } = array;
  const { naming, codecs } = metadataOf(mark.metadata);
  const [width, family, grid] = [bytesOf(dtype), familyFor(naming, shape), gridOf(shape, chunks)];
  const [size, compressor] = [sizeOf(chunks) * width, COMPRESSORS[codecs[1]?.name as 'zstd']];
  let finished = false;

  async function checkOwned(): Promise<void> {
    if (JSON.stringify(await markIn(store)) === text) return;
    throw badFile(
      'It is no longer being written by this job: it was finished or removed, or another job has taken it.',
    );
  }

  function keyAt(index: Position): string {
    const fits = (at: number, axis: number) => Number.isInteger(at) && at >= 0 && at < grid[axis]!;
    if (index.length === grid.length && index.every(fits)) return keyOf(naming, index);
    throw new OpyardError('OUT_OF_RANGE', `It has no chunk [${index.join(', ')}]: there are [${grid.join(', ')}].`);
  }

  const putOwn = (key: string, bytes: Uint8Array) => store.put(key, bytes, checkOwned).finally(() => release(bytes));

  async function writeChunk(index: Position, bytes: Uint8Array): Promise<void> {
    const [key, part] = [keyAt(index), partIn(wholeOf(shape), index, chunks).shape];
    if (!(bytes instanceof Uint8Array) || bytes.length !== sizeOf(part) * width) {
      const wanted = `${formatSpec({ dtype, shape: part })}, a Uint8Array of ${sizeOf(part) * width} bytes`;
      throw new OpyardError('SHAPE_MISMATCH', `Its chunk ${key} takes ${wanted}.`);
    }
    if (bytes.length === size && !compressor) return store.put(key, bytes, checkOwned);
    if (bytes.length === size && isShared(bytes)) return putOwn(key, await compressor.compress(bytes));
    // A chunk at the edge is stored at its full size.
    const whole = new Uint8Array(size);
    copyBox(
      { bytes, strides: stridesOf(part, width) },
      { bytes: whole, strides: stridesOf(chunks, width) },
      part,
      width,
    );
    const stored = compressor ? await compressor.compress(whole) : whole;
    if (stored !== whole) release(whole);
    await putOwn(key, stored);
  }

  /** A machine that lost power may have left a chunk empty or short. */
  async function hasChunk(index: Position): Promise<boolean> {
    const found = await store.get(keyAt(index), { start: 0, length: 1 });
    return found !== undefined && (compressor ? found.size > 0 : found.size === size);
  }

  async function finish(): Promise<void> {
    if (finished) return;
    await checkOwned();
    const keys = new Set((await store.entries()).map(({ key }) => key));
    for (const index of chunksIn(wholeOf(shape), chunks)) {
      if (!keys.has(keyOf(naming, index))) throw badFile(`Its chunk ${keyOf(naming, index)} has not been written.`);
    }
    const old = await nodeIn(store);
    await store.put('zarr.json', encoded(mark.metadata), checkOwned);
    finished = true;
    await store.remove([MARK]);
    await sweep(
      store,
      ['.zarray', '.zattrs'],
      [old && familyIn(old.json)].filter((each) => each !== family),
    );
  }

  async function remove(): Promise<void> {
    const live = JSON.stringify((await readDocument(store, 'zarr.json'))?.json) === JSON.stringify(mark.metadata);
    const own = finished ? live : !live && JSON.stringify(await markIn(store)) === text;
    if (!own) return;
    await sweep(store, finished ? ['zarr.json'] : [], [family]);
    await store.remove([MARK]);
  }

  return {
    ...array,
    job: mark.job,
    writeOverhead: size * (compressor ? COPIES_IN_A_CODEC : location.includes('://') ? 2 : 1),
    writeChunk: (index, bytes) => about(location, () => writeChunk(index, bytes)),
    hasChunk: (index) => about(location, () => hasChunk(index)),
    finish: () => about(location, finish),
    remove: () => about(location, remove),
  };
}

/** The family of the chunks of the array that is there, if there is one and it may be replaced. */
async function familyToReplace(store: WritableStore, overwrite: boolean | undefined): Promise<string | undefined> {
  const refused = (reason: string) => new OpyardError('BAD_ARGUMENT', reason);
  const node = await nodeIn(store);
  if (!node) {
    const names = await store.names();
    if (names.includes(MARK) || names.every((name) => name.startsWith(OWN_PREFIX))) return undefined;
    throw refused('It holds files that are no Zarr array, and those are never replaced. Name a new or empty folder.');
  }
  if (isGroup(node)) throw refused('It is a group of arrays, which is never replaced. Name an array inside it.');
  const objection = await objectionOfGroups(store.location);
  if (objection) throw refused(`It cannot be replaced: ${objection}. Save under another name.`);
  if (!overwrite) throw refused('It exists. Set overwrite (--overwrite) to replace it.');
  return familyIn(node.json);
}

async function create(location: string, options: CreateZarrOptions): Promise<ZarrDraft> {
  const {
    shape,
    dtype,
    chunks: given,
    compression = 'none',
    overwrite,
    job = randomUUID(),
  } = checked(OPTIONS, options);
  if (!shape || !dtype) throw new OpyardError('BAD_ARGUMENT', 'A new array needs a shape and a dtype.');
  if (given && given.length !== shape.length) {
    const reason = `The chunks need a length for each axis of ${formatSpec({ shape, dtype })}, not ${given.length}.`;
    throw new OpyardError('BAD_ARGUMENT', reason);
  }
  const chunks = given ?? defaultChunks(shape, dtype);
  checkChunkSize(chunks, dtype);
  const store = writableStoreAt(location);
  if (extname(store.location) && knownFormat(store.location) && !isZarr(store.location)) {
    const reason = `A Zarr array is a folder, and this names a ${extname(store.location)} file.`;
    throw new OpyardError('BAD_ARGUMENT', `${reason} Save it as .zarr, and convert that.`);
  }
  const old = await familyToReplace(store, overwrite);
  const { prefixed, separator } = NAMINGS.find((naming) => familyFor(naming, shape) !== old)!;
  const compressing =
    compression === 'none' ? [] : [{ name: compression, configuration: COMPRESSORS[compression].configuration }];
  const metadata = {
    zarr_format: 3,
    node_type: 'array',
    shape,
    data_type: dtype,
    chunk_grid: { name: 'regular', configuration: { chunk_shape: chunks } },
    chunk_key_encoding: { name: prefixed ? 'default' : 'v2', configuration: { separator } },
    fill_value: zeroOf(dtype),
    codecs: [{ name: 'bytes', configuration: { endian: 'little' } }, ...compressing],
    attributes: {},
  };
  const mark = { job, metadata };
  const last = await markIn(store).catch(() => undefined);
  if (JSON.stringify(last) !== JSON.stringify(mark)) {
    // A mark of no job stops the last job's writers, and shows whose the chunks are if this is cut short.
    await store.put(MARK, encoded({ job: randomUUID(), metadata }));
    const families = [metadata, ...(last ? [last.metadata] : [])].map(familyIn);
    await sweep(
      store,
      [],
      families.filter((family) => family !== old),
    );
    await store.put(MARK, encoded(mark));
  }
  return draftOf(store, mark);
}

/** Starts an array of version 3, or resumes the unfinished one of the same job. */
export const createZarr = (location: string, options: CreateZarrOptions): Promise<ZarrDraft> =>
  about(location, () => create(location, options));

/** Opens an unfinished array, to write more of it or to read what is written. With `job`, it must be that job's. */
export const openDraft = (location: string, { job }: { readonly job?: string | undefined } = {}): Promise<ZarrDraft> =>
  about(location, async () => {
    const store = writableStoreAt(location);
    const mark = await markIn(store);
    if (!mark)
      throw badFile('No unfinished array is there. Does this machine see the same files as the one that began it?');
    if (job !== undefined && job !== mark.job) throw badFile('Another job has taken it.');
    return draftOf(store, mark);
  });
