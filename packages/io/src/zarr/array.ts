import { BoundedCache, OpyardError, bytesOf, formatSpec, sizeOf, type Shape } from '@opyard/core';
import { badFile } from '../format.js';
import { decoderOf } from './codecs.js';
import { allocate, copyBox, fillBox, offsetOf, release, spanOf, stridesOf, withScratch, type Strided } from './copy.js';
import { about } from '../failures.js';
import { fingerprintOf, stampOf } from './fingerprint.js';
import { chunksIn, partIn, type Box, type Position } from './grid.js';
import { gateFor, inLanes } from './lanes.js';
import { checkChunkSize, metadataOf, type Document } from './metadata.js';
import { storedChunksOf } from './shards.js';
import type { Store } from './stores/store.js';
import type { OpenZarrOptions, ZarrArray } from './types.js';

/** A chunk on its way: as stored and as decoded, each in JavaScript's memory and in the codec's. */
export const COPIES_IN_A_CODEC = 4;

/** The last few chunks that were decoded. One that is dropped is freed once those who wait for it have copied it. */
function chunkCache(capacity: number) {
  type Pending = Promise<Uint8Array | undefined>;
  const drop = (pending: Pending) =>
    void pending.then((bytes) => bytes && setImmediate(release, bytes)).catch(() => {});
  let cache = new BoundedCache<string, Pending>(capacity, drop);
  const forget = () => void (cache = new BoundedCache(capacity, drop));
  return (index: Position, decode: () => Pending) => {
    const pending = cache.get(index.join(), decode);
    pending.catch(forget);
    return pending;
  };
}

/** The array that a document describes. `whenAbsent` runs if a read met chunks that are not stored, and may fail it. */
export function arrayOf(
  store: Store,
  document: Omit<Document, 'key'>,
  { concurrency = 4, cache = 0 }: OpenZarrOptions,
  whenAbsent: (name: string) => Promise<void>,
): ZarrArray {
  const metadata = metadataOf(document.json);
  const [{ shape, dtype, fill }, { location }] = [metadata, store];
  const stored = storedChunksOf(store, metadata);
  const [{ chunks }, width] = [stored, bytesOf(dtype)];
  checkChunkSize(chunks, dtype);
  const decoder = decoderOf(stored.codecs, chunks, dtype);
  const { size, strides, plain } = decoder;
  const kept = plain ? 0 : Math.floor(cache / size);
  const [gate, cached] = [gateFor(concurrency), chunkCache(kept)];

  const liesAlike = (part: Shape, to: Strided) =>
    part.every((count, axis) => count === 1 || strides[axis] === to.strides[axis]);

  /** Reads only the bytes that a part spans, and straight to their place if they lie there as in the chunk. */
  async function readPlain(index: Position, start: number, { shape: part }: Box, to: Strided): Promise<boolean> {
    const length = spanOf(part, strides, width);
    async function readTo(bytes: Uint8Array): Promise<boolean> {
      const found = await stored.get(index, { start, length }, bytes);
      if (!found || (found.size === size && found.bytes.length === length)) return found !== undefined;
      throw badFile(`${stored.nameOf(index)} is cut or damaged: it holds ${found.size} bytes, not ${size}.`);
    }
    if (liesAlike(part, to) && length === sizeOf(part) * width) return readTo(to.bytes);
    return withScratch(size, async (bytes) => {
      const found = await readTo(bytes);
      if (found) copyBox({ bytes, strides }, to, part, width);
      return found;
    });
  }

  async function decode(index: Position, into?: Uint8Array): Promise<Uint8Array | undefined> {
    const found = await stored.get(index);
    return found && decoder.decode(found.bytes, stored.nameOf(index), into);
  }

  async function readEncoded(index: Position, start: number, part: Box, to: Strided): Promise<boolean> {
    const into =
      sizeOf(part.shape) * width === size && liesAlike(part.shape, to) ? to.bytes.subarray(0, size) : undefined;
    const bytes = await (kept > 0 ? cached(index, () => decode(index)) : decode(index, into));
    if (!bytes || bytes === into) return bytes !== undefined;
    copyBox({ bytes: bytes.subarray(start), strides }, to, part.shape, width);
    if (kept === 0) release(bytes);
    return true;
  }

  function checkBox({ corner, shape: lengths }: Box): void {
    const fits = (length: number, axis: number) =>
      [corner[axis]!, lengths[axis]!].every((each) => Number.isInteger(each) && each >= 0) &&
      corner[axis]! + lengths[axis]! <= length;
    if (corner.length === shape.length && lengths.length === shape.length && shape.every(fits)) return;
    const box = `[${lengths.join(', ')}] from [${corner.join(', ')}]`;
    throw new OpyardError('OUT_OF_RANGE', `A box of ${box} does not lie in ${formatSpec({ shape, dtype })}.`);
  }

  async function read(box: Box, into?: Uint8Array): Promise<Uint8Array> {
    checkBox(box);
    const length = sizeOf(box.shape) * width;
    if (into && !(into instanceof Uint8Array && into.length >= length)) {
      throw new OpyardError('BAD_ARGUMENT', `The box needs a Uint8Array of ${length} bytes.`);
    }
    if (length > 2 ** 32) throw new OpyardError('LIMIT', 'One read gives at most 4 GiB.');
    const [result, steps] = [into?.subarray(0, length) ?? allocate(length), stridesOf(box.shape, width)];
    let absent: Position | undefined;
    await inLanes(chunksIn(box, chunks), concurrency, async (index) => {
      const part = partIn(box, index, chunks);
      const inChunk = part.corner.map((at, axis) => at % chunks[axis]!);
      const to = { bytes: result.subarray(offsetOf(part.corner, steps) - offsetOf(box.corner, steps)), strides: steps };
      if (await gate(() => (plain ? readPlain : readEncoded)(index, offsetOf(inChunk, strides), part, to))) return;
      fillBox(fill, to, part.shape);
      absent = index;
    });
    if (absent) await whenAbsent(stored.nameOf(absent));
    // NumPy takes any byte but 0 for true, and kernels only 1.
    if (dtype === 'bool') for (let i = 0; i < length; i++) if (result[i]! > 1) result[i] = 1;
    return result;
  }

  // An answer from a server is gathered in pieces, and then joined.
  const copies = plain ? (location.includes('://') ? 2 : 1) : COPIES_IN_A_CODEC;
  return {
    location,
    shape,
    dtype,
    chunks,
    stamp: stampOf(metadata),
    overhead: (concurrency * copies + kept) * size,
    read: (corner, lengths, into) => about(location, () => read({ corner: [...corner], shape: [...lengths] }, into)),
    fingerprint: () => about(location, () => fingerprintOf(store, metadata, document.text)),
  };
}
