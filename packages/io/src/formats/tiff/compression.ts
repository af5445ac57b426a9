import { unzlibSync, zlibSync } from 'fflate';
import { concatenate } from '../../bytes.js';
import { JPEG_RATIO, jpegHeaderOf, openJpeg } from '../../codecs/jpeg.js';
import { openZstd } from '../../codecs/zstd.js';
import { DEFLATE_RATIO, badFile } from '../../format.js';
import { sourceOf } from '../../source.js';
import { compressLzw, expandLzw } from './lzw.js';

/** What a codec is told of a strip or tile. */
export interface Block {
  /** The bytes that are needed of it, and the most that it holds: one at the image's edge may be padded. */
  readonly size: number;
  readonly room: number;
  readonly width: number;
  readonly samples: number;
  readonly jpeg?: { readonly tables?: Uint8Array; readonly rgb: boolean };
}

/** Gives a block's bytes, and fewer than are needed if the data runs out. */
export type Expand = (packed: Uint8Array, block: Block) => Uint8Array;

/** A way to read strips and tiles. */
export interface Codec {
  /** The most that data can grow by. */
  readonly ratio: number;
  /** It gives a promise where a library must be loaded. */
  open(): Expand | Promise<Expand>;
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

/** Adobe's note that a JPEG stream's samples are RGB as they stand. */
const NOT_YCBCR = Uint8Array.of(0xff, 0xee, 0, 14, ...new TextEncoder().encode('Adobe'), 0, 100, 0, 0, 0, 0, 0);

async function openJpegBlocks(): Promise<Expand> {
  const decode = await openJpeg();
  return (packed, { width, samples, room, jpeg }) => {
    // The tables that a page's blocks share are a stream of their own, between a start and an end marker.
    const notes = [...(jpeg!.rgb ? [NOT_YCBCR] : []), jpeg!.tables?.subarray(2, -2) ?? new Uint8Array()];
    const stream = concatenate([packed.subarray(0, 2), ...notes, packed.subarray(2)]);
    const header = jpegHeaderOf(sourceOf(stream));
    if (header.width !== width || header.samples !== samples || header.height * width * samples > room) {
      throw badFile(
        `A strip or tile has JPEG data of another size, ${header.width}x${header.height}x${header.samples}.`,
      );
    }
    return decode(stream, header);
  };
}

/** The codec of a file that is not compressed. */
export const RAW: Codec = { ratio: 1, open: () => (packed) => packed };

/** The codec that takes 8-bit samples only, and turns YCbCr into RGB. */
export const JPEG: Codec = { ratio: JPEG_RATIO, open: openJpegBlocks };

const deflate: Codec = {
  ratio: DEFLATE_RATIO,
  open:
    () =>
    (packed, { room }) =>
      unzlibSync(packed, { out: new Uint8Array(room) }),
};

const zstd: Codec = {
  // Four bytes can stand for a run of 128 KiB.
  ratio: 32768,
  open: () =>
    openZstd().then(
      (decode) =>
        (packed, { room }) =>
          decode(packed, room),
    ),
};

const CODECS: Readonly<Record<number, Codec>> = {
  1: RAW,
  5: {
    ratio: 2048,
    open:
      () =>
      (packed, { size }) =>
        expandLzw(packed, size),
  },
  7: JPEG,
  8: deflate,
  32773: {
    ratio: 64,
    open:
      () =>
      (packed, { size }) =>
        expandPackBits(packed, size),
  },
  32946: deflate,
  34926: zstd,
  50000: zstd,
};

const UNREAD: Readonly<Record<number, string>> = {
  2: 'fax',
  3: 'fax',
  4: 'fax',
  6: 'old-style JPEG',
  33003: 'JPEG 2000',
  33005: 'JPEG 2000',
  34712: 'JPEG 2000',
  34887: 'LERC',
  34925: 'LZMA',
  50001: 'WebP',
  50002: 'JPEG XL',
};

/** The codec for a value of the tag compression. */
export function codecOf(tag: number): Codec {
  const codec = CODECS[tag];
  if (codec) return codec;
  throw badFile(`Its compression, ${UNREAD[tag] ?? `number ${tag}`}, is not read. Save it with LZW, Deflate or Zstd.`);
}

/** The ways to write strips. */
export const COMPRESSORS = {
  none: { tag: 1, compress: (bytes: Uint8Array) => bytes },
  lzw: { tag: 5, compress: compressLzw },
  deflate: { tag: 8, compress: (bytes: Uint8Array) => zlibSync(bytes) },
};
