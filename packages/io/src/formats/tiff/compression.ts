import { unzlibSync, zlibSync } from 'fflate';
import { DEFLATE_RATIO, badFile } from '../../format.js';
import { compressLzw, expandLzw } from './lzw.js';

/** A way to read strips. */
export interface Codec {
  /** The most that data can grow by. */
  readonly ratio: number;
  /** Gives at most `size` bytes, and fewer if the data runs out. */
  expand(packed: Uint8Array, size: number): Uint8Array;
}

function expandPackBits(packed: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(size + 128);
  let length = 0;
  for (let at = 0; at + 1 < packed.length && length < size;) {
    const header = packed[at++]!;
    if (header > 128) output.fill(packed[at++]!, length, (length += 257 - header));
    else if (header < 128) {
      const literal = packed.subarray(at, (at += header + 1));
      output.set(literal, length);
      length += literal.length;
    }
  }
  return output.subarray(0, Math.min(length, size));
}

const deflate: Codec = {
  ratio: DEFLATE_RATIO,
  expand: (packed, size) => unzlibSync(packed, { out: new Uint8Array(size) }),
};

const CODECS: Readonly<Record<number, Codec>> = {
  1: { ratio: 1, expand: (packed, size) => packed.subarray(0, size) },
  5: { ratio: 2048, expand: expandLzw },
  8: deflate,
  32773: { ratio: 64, expand: expandPackBits },
  32946: deflate,
};

const UNREAD: Readonly<Record<number, string>> = { 3: 'fax', 4: 'fax', 7: 'JPEG', 34712: 'JPEG 2000', 50000: 'Zstd' };

/** The codec for a value of the tag compression. */
export function codecOf(tag: number): Codec {
  const codec = CODECS[tag];
  if (codec) return codec;
  throw badFile(`Its compression, ${UNREAD[tag] ?? `number ${tag}`}, is not read. Save it with LZW, Deflate or none.`);
}

/** The ways to write strips. */
export const COMPRESSORS = {
  none: { tag: 1, compress: (bytes: Uint8Array) => bytes },
  lzw: { tag: 5, compress: compressLzw },
  deflate: { tag: 8, compress: (bytes: Uint8Array) => zlibSync(bytes) },
};
