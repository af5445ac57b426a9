import { bytesOf } from '@opyard/core';
import { RAW } from '../formats/tiff/compression.js';
import { bytesIn, isEmpty, rowBytesOf, type Page } from '../formats/tiff/page.js';
import { readPage } from '../formats/tiff/pixels.js';
import { stackOf } from '../formats/tiff/stack.js';
import type { LoadOptions } from '../options.js';
import type { Source } from '../source.js';
import { PIECE_BYTES, type Flat } from './flat.js';

const lineBytesOf = ({ width, samples, dtype }: Page) => width * samples * bytesOf(dtype);

/** How many rows are decoded together. Those of a block that is not compressed can be taken a few at a time. */
function rowsAtOnce(page: Page): number {
  const divisible = page.codec === RAW && page.blockDepth === 1;
  return Math.min(page.blockHeight, divisible ? Math.ceil(PIECE_BYTES / lineBytesOf(page)) : Infinity);
}

/** The blocks across a page that hold one of its rows, as a page of their own, and the first row of each of its slices. */
function bandAround(page: Page, row: number) {
  const { width, height, depth, blockWidth, blockHeight, blockDepth } = page;
  const [y, z, plane] = [row % height, Math.floor(row / height) % depth, Math.floor(row / height / depth)];
  const [across, down, deep] = [width / blockWidth, height / blockHeight, depth / blockDepth].map(Math.ceil) as [
    number,
    number,
    number,
  ];
  const first = ((plane * deep + Math.floor(z / blockDepth)) * down + Math.floor(y / blockHeight)) * across;
  const skipped = (y % blockHeight) - ((y % blockHeight) % rowsAtOnce(page));
  const [top, front] = [y - (y % blockHeight) + skipped, z - (z % blockDepth)];
  const rows = Math.min(rowsAtOnce(page), blockHeight - skipped, height - top);
  const passed = (index: number) => (isEmpty(page, first + index) ? 0 : skipped * rowBytesOf(page));
  const band: Page = {
    ...page,
    planes: 1,
    height: rows,
    depth: Math.min(blockDepth, depth - front),
    offsets: page.offsets.slice(first, first + across).map((offset, index) => offset + passed(index)),
    byteCounts: page.byteCounts.slice(first, first + across).map((count, index) => Math.max(0, count - passed(index))),
  };
  return {
    band,
    starts: Array.from({ length: band.depth }, (_, slice) => (plane * depth + front + slice) * height + top),
  };
}

/** The stack of a TIFF file, of which only the strips or tiles that are asked for are decoded. */
export async function flatTiff(source: Source, options: LoadOptions): Promise<Flat> {
  const { littleEndian, pages, shape } = stackOf(source, options);
  const codecs = [...new Set(pages.map(({ codec }) => codec))];
  const expands = await Promise.all(codecs.map(async (codec) => codec.open()));
  const [{ dtype }, pageBytes] = [pages[0]!, bytesIn(pages[0]!)];
  const bandBytes = (page: Page) =>
    Math.min(rowsAtOnce(page), page.height) * Math.min(page.blockDepth, page.depth) * lineBytesOf(page);
  const unit = pages.reduce((most, page) => Math.max(most, bandBytes(page)), 0);
  const decoded = new Uint8Array(unit);
  /** Where the slices that were last decoded start in the stack, and the bytes of each. */
  let held = { starts: [] as number[], length: 0 };

  function decodeAround(start: number): void {
    const index = Math.floor(start / pageBytes);
    const [page, line] = [pages[index]!, lineBytesOf(pages[index]!)];
    const { band, starts } = bandAround(page, Math.floor((start % pageBytes) / line));
    held = { starts: starts.map((row) => index * pageBytes + row * line), length: band.height * line };
    const into = decoded.subarray(0, band.depth * held.length).fill(0);
    readPage(source, band, littleEndian, expands[codecs.indexOf(page.codec)]!, into);
  }

  function read(start: number, into: Uint8Array): void {
    for (let at = 0; at < into.length;) {
      const sliceOf = () => held.starts.findIndex((first) => start + at >= first && start + at < first + held.length);
      if (sliceOf() < 0) decodeAround(start + at);
      const [slice, skipped] = [sliceOf(), start + at - held.starts[sliceOf()]!];
      const length = Math.min(held.length - skipped, into.length - at);
      into.set(decoded.subarray(slice * held.length + skipped).subarray(0, length), at);
      at += length;
    }
  }
  return { shape, dtype, unit, read };
}
