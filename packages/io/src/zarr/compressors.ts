import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { viewOf } from '../bytes.js';
import { runCodec } from './codec-threads.js';
import type { ZarrCompression } from './types.js';

type Inflate = (
  bytes: Uint8Array,
  options: zlib.ZlibOptions,
  done: (error: Error | null, result: Buffer) => void,
) => void;
/** It may put the result in `into`, and then gives that. */
type Decompress = (bytes: Uint8Array, size: number, into?: Uint8Array) => Promise<Uint8Array>;

/** One of Node's own codecs, which run on its pool of threads. With room for all of the result, it takes one turn. */
const native =
  (inflate: Inflate): Decompress =>
  (bytes, size) =>
    promisify(inflate)(bytes, { chunkSize: size + 64, maxOutputLength: size });

const threaded =
  (name: string): Decompress =>
  (bytes, size, into) =>
    runCodec({ name, configuration: {}, bytes, size, into });

/** These decoders trust the lengths in a header, so those are compared with the real ones first. */
const checked =
  (name: string, lengths: (size: number, stored: number) => Record<number, number>): Decompress =>
  (bytes, size, into) => {
    const holds = ([at, length]: [string, number]) => viewOf(bytes).getUint32(Number(at), true) === length;
    if (Object.entries(lengths(size, bytes.length)).every(holds)) return threaded(name)(bytes, size, into);
    throw new Error('its header gives other lengths than it has');
  };

/** The compressors that are read, by name. Each may take the buffer of its bytes away. */
export const DECOMPRESSORS: ReadonlyMap<string, Decompress> = new Map([
  ['zstd', threaded('zstd')],
  ['gzip', native(zlib.gunzip)],
  ['zlib', native(zlib.inflate)],
  ['blosc', checked('blosc', (size, stored) => ({ 4: size, 12: stored }))],
  ['lz4', checked('lz4', (size) => ({ 0: size }))],
]);

interface Compressor {
  /** As the metadata gives it. */
  readonly configuration: Readonly<Record<string, unknown>>;
  /** It may take the buffer of the bytes away, unless that is shared. */
  compress(bytes: Uint8Array): Promise<Uint8Array>;
}

const BLOSC = { cname: 'lz4', clevel: 5, blocksize: 0 };

/** The compressors that are written, each at its fastest level. */
export const COMPRESSORS: Readonly<Record<Exclude<ZarrCompression, 'none'>, Compressor>> = {
  zstd: {
    configuration: { level: 1, checksum: false },
    compress: (bytes) => runCodec({ name: 'zstd', configuration: { level: 1 }, bytes }),
  },
  blosc: {
    // The library shuffles by four bytes whatever the dtype, and takes the shuffle only as a number.
    configuration: { ...BLOSC, shuffle: 'shuffle', typesize: 4 },
    compress: (bytes) => runCodec({ name: 'blosc', configuration: { ...BLOSC, shuffle: 1 }, bytes }),
  },
  gzip: {
    configuration: { level: 1 },
    compress: (bytes) => promisify(zlib.gzip)(bytes, { level: 1, chunkSize: bytes.length + 1024 }),
  },
};
