import { bytesOf, dtypeWith, sizeOf, type DType, type Shape } from '@opyard/core';
import { badFile } from '../../format.js';
import { JPEG, codecOf, type Block, type Codec } from './compression.js';
import { SAMPLE_FORMATS, type Directory } from './directory.js';

/** One image or volume of a file. A strip is taken as a tile as wide as the image, and both are called blocks. */
export interface Page {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly axes: string;
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  /** The samples that lie side by side in a pixel, and the planes that follow one another. One of them is 1. */
  readonly samples: number;
  readonly planes: number;
  readonly bits: number;
  readonly blockWidth: number;
  readonly blockHeight: number;
  readonly blockDepth: number;
  readonly offsets: readonly number[];
  readonly byteCounts: readonly number[];
  readonly codec: Codec;
  readonly jpeg?: Block['jpeg'];
  readonly predictor: number;
  /** The value of its empty blocks, as text. */
  readonly noData: string;
  /** The fewest bytes of file that can hold it. */
  readonly leastBytes: number;
}

/** Values of the tags photometric and planar. */
const [RGB, YCBCR] = [2, 6];
const SEPARATE_PLANES = 2;
/** Values of the tag predictor. */
export const [NO_PREDICTOR, DIFFERENCES, FLOAT_DIFFERENCES] = [1, 2, 3];
/** An empty block takes no room in the file, so only this bounds what it claims. */
const EMPTY_BLOCK_BYTES = 2 ** 28;

/** The bytes of a page's elements. */
export const bytesIn = (page: Page) => sizeOf(page.shape) * bytesOf(page.dtype);

/** The bytes of one row of a block, before it is compressed. */
export const rowBytesOf = ({ blockWidth, samples, bits }: Pick<Page, 'blockWidth' | 'samples' | 'bits'>) =>
  Math.ceil((blockWidth * samples * bits) / 8);

/** Whether the writer left a block out, as those of maps and slides do where there is nothing to see. */
export const isEmpty = ({ offsets, byteCounts }: Pick<Page, 'offsets' | 'byteCounts'>, index: number) =>
  offsets[index] === 0 && byteCounts[index] === 0;

function samplesOf(tags: Directory): { dtype: DType; bits: number } {
  const [widths, format] = [tags.numbers('bitsPerSample') ?? [1], tags.first('sampleFormat', 1)];
  const kinds = Object.keys(SAMPLE_FORMATS) as (keyof typeof SAMPLE_FORMATS)[];
  const [bits = 1, kind] = [widths[0], kinds.find((each) => SAMPLE_FORMATS[each] === format)];
  if (widths.every((each) => each === bits)) {
    if (bits === 1) return { dtype: 'bool', bits };
    if (kind === 'uint' && bits > 1 && bits < 16) return { dtype: bits > 8 ? 'uint16' : 'uint8', bits };
    const dtype = kind && dtypeWith(kind, bits / 8);
    if (dtype && bits === 8 * bytesOf(dtype)) return { dtype, bits };
  }
  const found = `${widths.slice(0, 4).join('+')}-bit samples of format ${format}`;
  throw badFile(`It has ${found}. Samples of 8, 16, 32 and 64 bits are read, and unsigned ones of fewer than 16.`);
}

function encodingOf(tags: Directory, bits: number, planes: number) {
  const [codec, photometric] = [codecOf(tags.first('compression', 1)), tags.first('photometric', 1)];
  if (photometric === YCBCR && (codec !== JPEG || planes > 1)) {
    throw badFile('Its colours are YCbCr, which is read only from JPEG data. Save it as RGB.');
  }
  if (tags.first('fillOrder', 1) !== 1) throw badFile('Its bits are in reverse order, which is not read.');
  if (codec === JPEG) {
    if (bits !== 8) throw badFile(`Its JPEG data has ${bits}-bit samples, and only 8-bit ones are read.`);
    const tables = tags.bytes('jpegTables');
    return {
      codec,
      predictor: NO_PREDICTOR,
      jpeg: { tables: tables && new Uint8Array(tables), rgb: photometric === RGB },
    };
  }
  const predictor = tags.first('predictor', NO_PREDICTOR);
  const predictors = bits % 8 !== 0 || bits > 64 ? [NO_PREDICTOR] : [NO_PREDICTOR, DIFFERENCES, FLOAT_DIFFERENCES];
  if (!predictors.includes(predictor)) throw badFile(`Its predictor, ${predictor}, is not read.`);
  return { codec, predictor };
}

/** What a directory says of its image, checked. */
export function describePage(tags: Directory): Page {
  const [width, height, depth] = [tags.first('width', 0), tags.first('height', 0), tags.first('depth', 1) || 1];
  const channels = tags.first('samplesPerPixel', 1);
  const blockWidth = tags.first('tileWidth', width);
  const blockHeight = tags.first('tileHeight', Math.min(height, tags.first('rowsPerStrip', height)));
  const blockDepth = tags.first('tileDepth', 1) || 1;
  const offsets = tags.numbers('tileOffsets') ?? tags.numbers('stripOffsets') ?? [];
  const byteCounts = tags.numbers('tileByteCounts') ?? tags.numbers('stripByteCounts') ?? [];
  const [samples, planes] = tags.first('planar', 1) === SEPARATE_PLANES ? [1, channels] : [channels, 1];
  const across = Math.ceil(width / blockWidth);
  const count = across * Math.ceil(height / blockHeight) * Math.ceil(depth / blockDepth) * planes;
  if (!(count * channels > 0 && offsets.length >= count)) {
    throw badFile(`A page claims ${width}x${height} pixels, but does not say where they all are.`);
  }
  const { dtype, bits } = samplesOf(tags);
  const encoding = encodingOf(tags, bits, planes);
  const blocks = { blockWidth, blockHeight, blockDepth, offsets, byteCounts };

  let empty = 0;
  for (let index = 0; index < count; index++) empty += Number(isEmpty(blocks, index));
  const rowBytes = rowBytesOf({ blockWidth, samples, bits });
  const blockBytes = rowBytes * Math.min(blockHeight, height) * Math.min(blockDepth, depth);
  const unstored = empty * Math.min(blockBytes, EMPTY_BLOCK_BYTES);
  const leastBytes = Math.max(0, across * rowBytes * height * depth * planes - unstored) / encoding.codec.ratio;
  const noData = empty > 0 ? tags.text('noData') : '';

  const lengths = [planes, depth, height, width, samples];
  const kept = (_: unknown, axis: number) => axis === 2 || axis === 3 || lengths[axis]! > 1;
  const [shape, axes] = [lengths.filter(kept), ['S', 'Z', 'Y', 'X', 'S'].filter(kept).join('')];
  return {
    dtype,
    shape,
    axes,
    width,
    height,
    depth,
    samples,
    planes,
    bits,
    ...blocks,
    ...encoding,
    noData,
    leastBytes,
  };
}
