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
type Decompress = (bytes: Uint8Array, size: number) => Promise<Uint8Array>;

/** One of Node's own codecs, which run on its pool of threads. With room for all of the result, it takes one turn. */
const native =
  (inflate: Inflate): Decompress =>
  (bytes, size) =>
    promisify(inflate)(bytes, { chunkSize: size + 64, maxOutputLength: size });

const inWasm =
  (name: string): Decompress =>
  (bytes, size) =>
    runCodec({ name, configuration: {}, bytes, size });

/** These decoders trust the lengths in a header, so those are compared with the real ones first. */
const checked =
  (name: string, lengths: (size: number, stored: number) => Record<number, number>): Decompress =>
  (bytes, size) => {
    const holds = ([at, length]: [string, number]) => viewOf(bytes).getUint32(Number(at), true) === length;
    if (Object.entries(lengths(size, bytes.length)).every(holds)) return inWasm(name)(bytes, size);
    throw new Error('its header gives other lengths than it has');
  };

/** Node has Zstd from 22.15 on, at twice the speed of WebAssembly. */
const { zstdCompress, zstdDecompress } = zlib as { zstdCompress?: Inflate; zstdDecompress?: Inflate };

/** Whether bytes are one Zstd frame to its very end, by the lengths of its header and its blocks. */
function isOneFrame(bytes: Uint8Array): boolean {
  const flags = bytes[4] ?? 0;
  const [sizeBytes, windowBytes] = flags & 32 ? [[1, 2, 4, 8], 0] : [[0, 2, 4, 8], 1];
  let at = 5 + windowBytes + [0, 1, 2, 4][flags & 3]! + sizeBytes[flags >> 6]!;
  while (at + 3 <= bytes.length) {
    const block = bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16);
    const isRepeatedByte = (block & 6) === 2;
    at += 3 + (isRepeatedByte ? 1 : block >> 3);
    if (block & 1) return at + (flags & 4 ? 4 : 0) === bytes.length;
  }
  return false;
}

/** Node's Zstd stops after one frame, and is silent about one that is cut. So the other decoder takes those. */
const zstd: Decompress = (bytes, size) =>
  (zstdDecompress && isOneFrame(bytes) ? native(zstdDecompress) : inWasm('zstd'))(bytes, size);

/** The compressors that are read, by name. Each may take the buffer of its bytes away. */
export const DECOMPRESSORS: ReadonlyMap<string, Decompress> = new Map([
  ['zstd', zstd],
  ['gzip', native(zlib.gunzip)],
  ['zlib', native(zlib.inflate)],
  ['blosc', checked('blosc', (size, stored) => ({ 4: size, 12: stored }))],
  ['lz4', checked('lz4', (size) => ({ 0: size }))],
]);

interface Compressor {
  /** As the metadata gives it. */
  readonly configuration: Readonly<Record<string, unknown>>;
  compress(bytes: Uint8Array): Promise<Uint8Array>;
}

const ZSTD_LEVEL_PARAMETER = 100;
const BLOSC = { cname: 'lz4', clevel: 5, blocksize: 0 };

/** The compressors that are written, each at its fastest level. */
export const COMPRESSORS: Readonly<Record<Exclude<ZarrCompression, 'none'>, Compressor>> = {
  zstd: {
    configuration: { level: 1, checksum: false },
    compress(bytes) {
      if (!zstdCompress) return runCodec({ name: 'zstd', configuration: { level: 1 }, bytes });
      const options = { chunkSize: bytes.length + 1024, params: { [ZSTD_LEVEL_PARAMETER]: 1 } };
      return promisify(zstdCompress)(bytes, options);
    },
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
