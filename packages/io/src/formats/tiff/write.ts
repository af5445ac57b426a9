import { OpyardError, bytesOf, bytesOfArray, decodeArray, formatSpec, kindOf, sizeOf } from '@opyard/core';
import { concatenate, viewOf } from '../../bytes.js';
import type { StoredArray } from '../../format.js';
import type { SaveOptions } from '../../options.js';
import { visible } from '../mask.js';
import { COMPRESSORS } from './compression.js';
import { SAMPLE_FORMATS, writeDirectory, type Tags } from './directory.js';

/** Where a strip lies in the file. */
export type Strip = readonly [offset: number, length: number];

/** Room for the header of a BigTIFF, since only the end shows whether a file must be one. */
export const HEADER_BYTES = 16;

function headerOf(first: number, big: boolean): Uint8Array {
  const header = new Uint8Array(HEADER_BYTES);
  header.set([0x49, 0x49, big ? 43 : 42, 0, 8]);
  if (big) viewOf(header).setBigUint64(8, BigInt(first), true);
  else viewOf(header).setUint32(4, first, true);
  return header;
}

/**
 * How an array is cut into pages, and those into strips of about `wanted` bytes. The file is little-endian: a header,
 * all strips, and then all directories, with the shape in the description as tifffile notes it.
 */
export function tiffPlanOf(
  { dtype, shape }: Omit<StoredArray, 'data'>,
  { compression = 'none' }: SaveOptions,
  wanted: number,
) {
  if (shape.length < 2 || sizeOf(shape) === 0) {
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `A TIFF needs two axes and a pixel, not ${formatSpec({ dtype, shape })}. Use .npy.`,
    );
  }
  if (!(compression in COMPRESSORS))
    throw new OpyardError('BAD_ARGUMENT', "A TIFF's compression is 'none', 'deflate' or 'lzw'.");
  const { tag, compress } = COMPRESSORS[compression as keyof typeof COMPRESSORS];
  const colour = shape.length > 2 && [3, 4].includes(shape.at(-1)!) && (dtype === 'uint8' || dtype === 'uint16');
  const rowAxis = shape.length - (colour ? 3 : 2);
  const [height, width, samples = 1] = shape.slice(rowAxis) as [number, number, number?];
  const rowBytes = width * samples * bytesOf(dtype);
  const rowsPerStrip = Math.min(height, Math.ceil(wanted / rowBytes));
  const stripsPerPage = Math.ceil(height / rowsPerStrip);
  const common: Tags = {
    width: [width],
    height: [height],
    rowsPerStrip: [rowsPerStrip],
    samplesPerPixel: [samples],
    bitsPerSample: Array<number>(samples).fill(8 * bytesOf(dtype)),
    sampleFormat: Array<number>(samples).fill(SAMPLE_FORMATS[kindOf(dtype) as keyof typeof SAMPLE_FORMATS]),
    compression: [tag],
    photometric: [colour ? 2 : 1],
    ...(samples === 4 && { extraSamples: [2] }),
  };
  const description = [...new TextEncoder().encode(`{"shape": [${shape.join(', ')}]}\0`)];

  /** What goes before the strips and what goes after them, from `end` on. */
  function describe(strips: readonly Strip[], end: number, big = false): Record<'header' | 'directories', Uint8Array> {
    const [pages, first] = [strips.length / stripsPerPage, end + (end % 2)];
    let at = first;
    const directories = Array.from({ length: pages }, (_, page) => {
      const own = strips.slice(page * stripsPerPage, (page + 1) * stripsPerPage);
      const places = { stripOffsets: own.map(([offset]) => offset), stripByteCounts: own.map(([, length]) => length) };
      const directory = writeDirectory(
        { ...common, ...places, ...(page === 0 && { description }) },
        at,
        page === pages - 1,
        big,
      );
      at += directory.length;
      return directory;
    });
    if (at >= 2 ** 32 && !big) return describe(strips, end, true);
    return { header: headerOf(first, big), directories: concatenate([new Uint8Array(first - end), ...directories]) };
  }

  const [pageBytes, stripBytes] = [height * rowBytes, rowsPerStrip * rowBytes];
  return { rowAxis, rowsPerStrip, stripsPerPage, pageBytes, stripBytes, compress, describe };
}

/** A file with one strip a page. */
export function writeTiff(image: StoredArray, options: SaveOptions): Uint8Array {
  // TIFF has no bfloat16, and float32 holds all of its values.
  const { data, ...spec } =
    image.dtype === 'bfloat16'
      ? ({ ...image, dtype: 'float32', data: decodeArray(image.data, 'bfloat16') } as const)
      : visible(image);
  const { pageBytes, compress, describe } = tiffPlanOf(spec, options, Infinity);
  const strips = Array.from({ length: data.byteLength / pageBytes }, (_, page) =>
    compress(bytesOfArray(data).subarray(page * pageBytes, (page + 1) * pageBytes)),
  );
  let end = HEADER_BYTES;
  const places = strips.map(({ length }): Strip => [(end += length) - length, length]);
  const { header, directories } = describe(places, end);
  return concatenate([header, ...strips, directories]);
}
