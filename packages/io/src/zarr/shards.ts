import { BoundedCache, z, type Shape } from '@opyard/core';
import { viewOf } from '../bytes.js';
import { badFile } from '../format.js';
import { decoderOf } from './codecs.js';
import { offsetOf } from './copy.js';
import type { Position } from './grid.js';
import { CODECS, LENGTHS, checkChunkSize, keyOf, parsed, type Codec, type Metadata } from './metadata.js';
import type { Part, Range, Store } from './stores/store.js';

/** Where an array's chunks are stored: each in a file, or several in a shard. */
export interface StoredChunks {
  readonly chunks: Shape;
  readonly codecs: readonly Codec[];
  /** As a store's `get`, with a chunk in place of a file. */
  get(index: Position, range?: Range, into?: Uint8Array): Promise<Part | undefined>;
  /** The start of a sentence about a chunk. */
  nameOf(index: Position): string;
}

const SHARDING = z.object({
  chunk_shape: LENGTHS,
  codecs: CODECS,
  index_codecs: CODECS,
  index_location: z.enum(['start', 'end']).default('end'),
});

/** The offset and the length of a chunk that a shard leaves out. */
const ABSENT = 2n ** 64n - 1n;

function sharded(store: Store, { chunks: shard, naming }: Metadata, configuration: unknown): StoredChunks {
  const { chunk_shape: chunks, codecs, index_codecs, index_location } = parsed(SHARDING, configuration);
  const counts = shard.map((length, axis) => length / chunks[axis]!);
  if (chunks.length !== shard.length || !counts.every(Number.isInteger)) {
    throw badFile('Its chunks do not divide its shards.');
  }
  checkChunkSize([...counts, 2], 'uint64');
  const table = decoderOf(index_codecs, [...counts, 2], 'uint64');
  const length = table.storedSize;
  if (length === undefined) throw badFile('The index of its shards is compressed, which Zarr does not allow.');
  const range = { start: index_location === 'end' ? -length : 0, length };
  const shardOf = (index: Position) =>
    keyOf(
      naming,
      index.map((at, axis) => Math.floor(at / counts[axis]!)),
    );
  const newCache = () =>
    new BoundedCache<string, Promise<DataView | undefined>>(Math.min(256, Math.ceil(2 ** 22 / length)));
  let tables = newCache();

  async function readTable(key: string): Promise<DataView | undefined> {
    try {
      const part = await store.get(key, range);
      return part && viewOf(await table.decode(part.bytes, `The index of its shard ${key}`));
    } catch (error) {
      tables = newCache();
      throw error;
    }
  }

  async function get(index: Position, within?: Range, into?: Uint8Array): Promise<Part | undefined> {
    const key = shardOf(index);
    const entries = await tables.get(key, () => readTable(key));
    if (!entries) return undefined;
    const inner = index.map((at, axis) => at % counts[axis]!);
    const entry = offsetOf(inner, table.strides);
    const [offset, stored] = [0, table.strides.at(-1)!].map((step) => entries.getBigUint64(entry + step, true));
    if (offset === ABSENT && stored === ABSENT) return undefined;
    const [start, size] = [Number(offset), Number(stored)];
    const wanted = { start: start + (within?.start ?? 0), length: within?.length ?? size };
    const part = size > 0 && Number.isSafeInteger(start + size) ? await store.get(key, wanted, into) : undefined;
    if (part && start + size <= part.size - (index_location === 'end' ? range.length : 0)) return { ...part, size };
    throw badFile(`Its shard ${key} is cut or damaged: its index points past its end.`);
  }

  return { chunks, codecs, get, nameOf: (index) => `Its chunk [${index.join(', ')}], in the shard ${shardOf(index)},` };
}

/** The chunks of an array in a store. */
export function storedChunksOf(store: Store, metadata: Metadata): StoredChunks {
  const { chunks, codecs, naming } = metadata;
  if (codecs.length === 1 && codecs[0]!.name === 'sharding_indexed') {
    return sharded(store, metadata, codecs[0]!.configuration);
  }
  return {
    chunks,
    codecs,
    get: (index, range, into) => store.get(keyOf(naming, index), range, into),
    nameOf: (index) => `Its chunk ${keyOf(naming, index)}`,
  };
}
