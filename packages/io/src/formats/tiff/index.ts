// The TIFF readers on npm either lack 32-bit and signed integers or bring workers and wasm codecs, none checks a
// file's claims before allocating, and none writes compressed stacks. So only Deflate comes from a library.
import { OpyardError, bytesOf, bytesOfArray, formatSpec, kindOf, sizeOf, type Shape } from '@opyard/core';
import { concatenate, elementsOf, viewOf } from '../../bytes.js';
import { badFile, type Format } from '../../format.js';
import { visible } from '../mask.js';
import { COMPRESSORS } from './compression.js';
import { SAMPLE_FORMATS, readDirectories, writeDirectory, type Directory } from './directory.js';
import { bytesIn, describePage, readPage, type Page } from './page.js';

/** The flag in subfileType of a thumbnail or a pyramid's smaller level. */
const REDUCED = 1;

const imageJCount = (description: string, key: string) =>
  description.startsWith('ImageJ=') ? Number(new RegExp(`\n${key}=(\\d+)`).exec(description)?.[1] ?? 1) : 1;

/** ImageJ may write one directory for a whole uncompressed stack, whose other images follow the first. */
function imageJPages(first: Page, images: number): Page[] {
  return Array.from({ length: images }, (_, image) => ({
    ...first,
    offsets: first.offsets.map((offset) => offset + image * bytesIn(first)),
  }));
}

/** The axes that tifffile or ImageJ noted in the description, if they fit; else the pages as one stack. */
function shapeOf(description: string, page: Shape, count: number): Shape {
  const noted = /^\{.*?"shape": ?\[([\d, ]+)\]/.exec(description)?.[1]?.split(',').map(Number);
  const hyperstack = ['frames', 'slices', 'channels'].map((key) => imageJCount(description, key));
  const candidates = [noted, [...hyperstack.filter((length) => length > 1), ...page]];
  return candidates.find((shape) => shape && sizeOf(shape) === count * sizeOf(page)) ?? [count, ...page];
}

/** TIFF and BigTIFF. Several pages make a stack. */
export const tiff: Format = {
  read(bytes) {
    const { littleEndian, directories } = readDirectories(bytes);
    const full = directories.filter(({ subfileType }) => !((subfileType?.[0] ?? 0) & REDUCED));
    let pages = (full.length ? full : directories).map(describePage);
    const [first] = pages;
    if (!first) throw badFile('It has no pages.');
    const odd = pages.findIndex((page) => formatSpec(page) !== formatSpec(first));
    if (odd >= 0) {
      throw badFile(
        `It is not a stack: page 1 is ${formatSpec(first)}, but page ${odd + 1} is ${formatSpec(pages[odd]!)}.`,
      );
    }
    const description = new TextDecoder().decode(Uint8Array.from(directories[0]!.description ?? []));
    const implied = pages.length === 1 && first.codec.ratio === 1 ? imageJCount(description, 'images') || 1 : 1;
    if (implied * pages.reduce((sum, page) => sum + page.leastBytes, 0) > bytes.length) {
      const claim = `${implied * pages.length} page(s) of ${formatSpec(first)}`;
      throw badFile(`It is truncated: it claims ${claim}, which ${bytes.length} bytes cannot hold.`);
    }
    if (implied > 1) pages = imageJPages(first, implied);
    const stack = new Uint8Array(pages.length * bytesIn(first));
    pages.forEach((page, index) => readPage(bytes, page, littleEndian, stack.subarray(index * bytesIn(first))));
    const { dtype, shape } = first;
    return { dtype, shape: shapeOf(description, shape, pages.length), data: elementsOf(stack, dtype, true) };
  },

  write(image, { compression = 'none' }) {
    const { dtype, shape, data } = visible(image);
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
    const common: Directory = {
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
  },
};
