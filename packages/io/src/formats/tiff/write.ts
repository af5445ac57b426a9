import { OpyardError, bytesOf, bytesOfArray, decodeArray, formatSpec, kindOf } from '@opyard/core';
import { concatenate, viewOf } from '../../bytes.js';
import type { StoredArray } from '../../format.js';
import type { SaveOptions } from '../../options.js';
import { visible } from '../mask.js';
import { COMPRESSORS } from './compression.js';
import { SAMPLE_FORMATS, writeDirectory, type Tags } from './directory.js';

/** A little-endian file with one strip a page, and the shape in its description as tifffile notes it. */
export function writeTiff(image: StoredArray, { compression = 'none' }: SaveOptions): Uint8Array {
  // TIFF has no bfloat16, and float32 holds all of its values.
  const { dtype, shape, data } =
    image.dtype === 'bfloat16'
      ? ({ ...image, dtype: 'float32', data: decodeArray(image.data, 'bfloat16') } as const)
      : visible(image);
  if (shape.length < 2 || data.length === 0) {
    throw new OpyardError('SHAPE_MISMATCH', `A TIFF needs two axes and a pixel, not ${formatSpec(image)}. Use .npy.`);
  }
  const colour = shape.length > 2 && [3, 4].includes(shape.at(-1)!) && (dtype === 'uint8' || dtype === 'uint16');
  const [height, width, samples = 1] = shape.slice(colour ? -3 : -2) as [number, number, number?];
  const pageBytes = height * width * samples * bytesOf(dtype);
  const { tag, compress } = COMPRESSORS[compression];
  const strips = Array.from({ length: data.byteLength / pageBytes }, (_, page) =>
    compress(bytesOfArray(data).subarray(page * pageBytes, (page + 1) * pageBytes)),
  );
  const common: Tags = {
    width: [width],
    height: [height],
    rowsPerStrip: [height],
    samplesPerPixel: [samples],
    bitsPerSample: Array<number>(samples).fill(8 * bytesOf(dtype)),
    sampleFormat: Array<number>(samples).fill(SAMPLE_FORMATS[kindOf(dtype) as keyof typeof SAMPLE_FORMATS]),
    compression: [tag],
    photometric: [colour ? 2 : 1],
    ...(samples === 4 && { extraSamples: [2] }),
  };
  const description = [...new TextEncoder().encode(`{"shape": [${shape.join(', ')}]}\0`)];

  // The header, all strips, and then all directories, which start at an even offset.
  const header = Uint8Array.of(0x49, 0x49, 42, 0, 0, 0, 0, 0);
  const stripsEnd = strips.reduce((sum, strip) => sum + strip.length, header.length);
  let [stripAt, directoryAt] = [header.length, stripsEnd + (stripsEnd % 2)];
  viewOf(header).setUint32(4, directoryAt, true);
  const directories = strips.map(({ length }, page) => {
    const own = { stripOffsets: [stripAt], stripByteCounts: [length], ...(page === 0 && { description }) };
    const directory = writeDirectory({ ...common, ...own }, directoryAt, page === strips.length - 1);
    stripAt += length;
    directoryAt += directory.length;
    return directory;
  });
  if (directoryAt >= 2 ** 32) throw new OpyardError('LIMIT', 'A TIFF file holds at most 4 GiB.');
  return concatenate([header, ...strips, new Uint8Array(stripsEnd % 2), ...directories]);
}
