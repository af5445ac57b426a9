// The TIFF readers on npm either lack 32-bit and signed integers or bring workers and wasm codecs, none checks a
// file's claims before allocating, and none writes compressed stacks. So only Deflate comes from a library.
import { formatSpec, sizeOf, type Shape } from '@opyard/core';
import { elementsOf } from '../../bytes.js';
import { badFile, type Format } from '../../format.js';
import { readDirectories } from './directory.js';
import { bytesIn, describePage, readPage, type Page } from './page.js';
import { writeTiff } from './write.js';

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

  write: writeTiff,
};
