import { bytesOf, bytesOfArray, dtypeWith, sizeOf, type DType, type Shape } from '@opyard/core';
import { elementsOf, unpackBits } from '../../bytes.js';
import { badFile } from '../../format.js';
import { codecOf, type Codec } from './compression.js';
import { SAMPLE_FORMATS, type Directory } from './directory.js';

/** One image of a file. A strip is taken as a tile as wide as the image, and both are called blocks. */
export interface Page {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly width: number;
  readonly height: number;
  /** The samples that lie side by side in a pixel, and the planes that follow one another. One of them is 1. */
  readonly samples: number;
  readonly planes: number;
  readonly bits: number;
  readonly blockWidth: number;
  readonly blockHeight: number;
  readonly offsets: readonly number[];
  readonly byteCounts: readonly number[];
  readonly codec: Codec;
  readonly predictor: number;
  /** The fewest bytes of file that can hold it. */
  readonly leastBytes: number;
}

/** Values of the tags photometric, planar and predictor. */
const YCBCR = 6;
const SEPARATE_PLANES = 2;
const [NO_PREDICTOR, DIFFERENCES, FLOAT_DIFFERENCES] = [1, 2, 3];

function dtypeOf({ bitsPerSample = [1], sampleFormat = [1] }: Directory): DType {
  const kinds = Object.keys(SAMPLE_FORMATS) as (keyof typeof SAMPLE_FORMATS)[];
  const [bits = 1, kind] = [bitsPerSample[0], kinds.find((each) => SAMPLE_FORMATS[each] === sampleFormat[0])];
  const dtype = bits === 1 ? 'bool' : kind && dtypeWith(kind, bits / 8);
  if (dtype && (bits === 1 || bits === 8 * bytesOf(dtype)) && bitsPerSample.every((each) => each === bits))
    return dtype;
  const found = `${bitsPerSample.slice(0, 4).join('+')}-bit samples of format ${sampleFormat[0]}`;
  throw badFile(`It has ${found}. Samples of 1, 8, 16, 32 and 64 bits are read.`);
}

/** What a directory says of its image, checked. */
export function describePage(tags: Directory): Page {
  const first = (name: keyof Directory, fallback: number) => tags[name]?.[0] ?? fallback;
  const [width, height, channels] = [first('width', 0), first('height', 0), first('samplesPerPixel', 1)];
  const blockWidth = first('tileWidth', width);
  const blockHeight = first('tileHeight', Math.min(height, first('rowsPerStrip', height)));
  const offsets = tags.tileOffsets ?? tags.stripOffsets ?? [];
  const [samples, planes] = first('planar', 1) === SEPARATE_PLANES ? [1, channels] : [channels, 1];
  const [across, down] = [Math.ceil(width / blockWidth), Math.ceil(height / blockHeight)];
  if (!(across * down * channels > 0 && offsets.length >= across * down * planes)) {
    throw badFile(`A page claims ${width}x${height} pixels, but does not say where they all are.`);
  }
  const [dtype, bits, predictor] = [dtypeOf(tags), first('bitsPerSample', 1), first('predictor', NO_PREDICTOR)];
  const codec = codecOf(first('compression', 1));
  if (first('photometric', 1) === YCBCR) throw badFile('Its colours are YCbCr, which is not read. Save it as RGB.');
  if (first('fillOrder', 1) !== 1) throw badFile('Its bits are in reverse order, which is not read.');
  const predictors = bits === 1 || bits > 64 ? [NO_PREDICTOR] : [NO_PREDICTOR, DIFFERENCES, FLOAT_DIFFERENCES];
  if (!predictors.includes(predictor)) throw badFile(`Its predictor, ${predictor}, is not read.`);
  const shape = planes > 1 ? [planes, height, width] : samples > 1 ? [height, width, samples] : [height, width];
  const byteCounts = tags.tileByteCounts ?? tags.stripByteCounts ?? [];
  const leastBytes = (across * blockWidth * height * channels * bits) / 8 / codec.ratio;
  const blocks = { blockWidth, blockHeight, offsets, byteCounts };
  return { dtype, shape, width, height, samples, planes, bits, ...blocks, codec, predictor, leastBytes };
}

/** Undoes the differencing of neighbours in each row. Sums wrap, as the differences did. */
function accumulate(cells: Uint8Array, rowLength: number, stride: number): void {
  for (let row = 0; row < cells.length; row += rowLength) {
    for (let i = row + stride; i < row + rowLength; i++) cells[i]! += cells[i - stride]!;
  }
}

/** A block's rows as little-endian elements. */
function restore(raw: Uint8Array, page: Page, rows: number, littleEndian: boolean): Uint8Array {
  const { dtype, samples, predictor } = page;
  const [width, rowLength] = [bytesOf(dtype), page.blockWidth * samples];
  if (page.bits === 1) return unpackBits(raw, rows, rowLength, 1);
  if (predictor === NO_PREDICTOR) return bytesOfArray(elementsOf(raw, dtype, littleEndian));
  const own = new Uint8Array(raw);
  if (predictor === DIFFERENCES) {
    const cells = elementsOf(own, dtypeWith('uint', width)!, littleEndian);
    accumulate(cells as Uint8Array, rowLength, samples);
    return bytesOfArray(cells);
  }
  // The predictor for floats lays a row out as all its high bytes, then the next bytes, and so on.
  accumulate(own, rowLength * width, samples);
  return own.map((_, at) => {
    const inRow = at % (rowLength * width);
    return own[at - inRow + (width - 1 - (inRow % width)) * rowLength + Math.floor(inRow / width)]!;
  });
}

/** The bytes of a page's elements. */
export const bytesIn = (page: Page) => sizeOf(page.shape) * bytesOf(page.dtype);

/** Decodes a page into the start of `into`. */
export function readPage(file: Uint8Array, page: Page, littleEndian: boolean, into: Uint8Array): void {
  const { width, height, blockWidth, blockHeight, samples } = page;
  const pixel = samples * bytesOf(page.dtype);
  let index = 0;
  for (let plane = 0; plane < page.planes; plane++) {
    for (let top = 0; top < height; top += blockHeight) {
      for (let left = 0; left < width; left += blockWidth, index++) {
        const rows = Math.min(blockHeight, height - top);
        const size = rows * Math.ceil((blockWidth * samples * page.bits) / 8);
        const start = page.offsets[index]!;
        const raw = page.codec.expand(file.subarray(start, start + (page.byteCounts[index] ?? Infinity)), size);
        if (raw.length < size)
          throw badFile(`It is truncated: a strip or tile has ${raw.length} of its ${size} bytes.`);
        const block = restore(raw, page, rows, littleEndian);
        const kept = Math.min(blockWidth, width - left) * pixel;
        for (let row = 0; row < rows; row++) {
          const from = row * blockWidth * pixel;
          into.set(block.subarray(from, from + kept), ((plane * height + top + row) * width + left) * pixel);
        }
      }
    }
  }
}
