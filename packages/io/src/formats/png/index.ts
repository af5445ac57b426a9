import { OpyardError, formatSpec } from '@opyard/core';
import { decode, encode } from 'fast-png';
import { unzlibSync } from 'fflate';
import { concatenate, unpackBits, viewOf } from '../../bytes.js';
import { DEFLATE_RATIO, badFile, quoted, type Format } from '../../format.js';
import { calibrated, pictureOf, type Outline } from '../../outline.js';
import { sourceOf, type Source } from '../../source.js';
import { visible } from '../mask.js';
import { bareFile, chunksOf, contentOf } from './chunks.js';

/** The samples in a pixel, by colour type. */
const SAMPLES = [1, 0, 3, 1, 2, 0, 4];
const PALETTE = 3;
/** Each pass of an interlaced image: its first column and row, and its steps across and down. */
const PASSES = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
] as const;

function headerOf(source: Source) {
  const chunks = chunksOf(source);
  const find = (type: string) => chunks.find((chunk) => chunk.type === type);
  const header = source.read(16, 13);
  if (chunks[0]!.type !== 'IHDR' || viewOf(source.read(8, 4)).getUint32(0) !== 13)
    throw badFile('Its header is damaged.');
  const [width, height] = [viewOf(header).getUint32(0), viewOf(header).getUint32(4)];
  const [bits, type, interlaced] = [header[8]!, header[9]!, header[12]];
  const samples = SAMPLES[type];
  const depths = type === 0 ? [1, 2, 4, 8, 16] : type === PALETTE ? [1, 2, 4, 8] : [8, 16];
  if (!samples || !depths.includes(bits)) throw badFile('Its header is damaged.');
  if (width * height === 0 || (width * height * samples * bits) / 8 > source.size * DEFLATE_RATIO) {
    throw badFile(`Its header claims ${width}x${height} pixels, which ${source.size} bytes cannot hold.`);
  }
  if (interlaced && bits < 8) throw badFile(`Interlaced ${bits}-bit images are not read. Save it without interlacing.`);
  // A capital letter marks a chunk that the pixels cannot be understood without.
  const strange = chunks.slice(1).find((chunk) => /^(?!PLTE|IDAT|IEND)[A-Z]/.test(chunk.type));
  if (strange) throw badFile(`It is damaged, or of a kind that is not read: it has a chunk ${quoted(strange.type)}.`);
  const frames = 1 + chunks.slice(chunks.indexOf(find('IDAT')!)).filter((chunk) => chunk.type === 'fcTL').length;
  return { chunks, find, width, height, bits, samples, interlaced, frames, indexed: type === PALETTE };
}

type Header = ReturnType<typeof headerOf>;

function outlineOf(header: Header, partial?: boolean): Outline {
  const { find, width, height, bits, samples, indexed, frames } = header;
  if (frames > 1 && find('acTL') && !partial) {
    throw badFile(`It is an animation of ${frames} images. Save it as TIFF, or set partial (--partial) for the first.`);
  }
  const dtype = indexed ? 'uint8' : bits === 1 ? 'bool' : bits === 16 ? 'uint16' : 'uint8';
  const perMetre = find('pHYs')?.intact();
  const sizeAt = (at: number) => [1000 / viewOf(perMetre!).getUint32(at), 'mm'] as const;
  const sizes = perMetre?.[8] === 1 && calibrated({ Y: sizeAt(4), X: sizeAt(0) });
  return { dtype, ...pictureOf(height, width, indexed ? (find('tRNS') ? 4 : 3) : samples), ...sizes };
}

/** The bytes of the rows, each with the number of its filter in front. */
function filteredBytes({ width, height, bits, samples, interlaced }: Header): number {
  const passes = interlaced ? PASSES : [[0, 0, 1, 1] as const];
  return passes.reduce((sum, [left, top, across, down]) => {
    const [columns, rows] = [Math.ceil((width - left) / across), Math.ceil((height - top) / down)];
    return columns > 0 ? sum + rows * (1 + Math.ceil((columns * samples * bits) / 8)) : sum;
  }, 0);
}

/**
 * fast-png pads short data with zeros, inflates without a bound, and fails on notes that leave the pixels alone. So it
 * is given a file of only the rows, counted already.
 */
function samplesOf(header: Header) {
  const { chunks, width, height, bits, samples } = header;
  const [head, size] = [contentOf(chunks[0]!), filteredBytes(header)];
  const packed = concatenate(chunks.filter(({ type }) => type === 'IDAT').map(contentOf));
  const rows = unzlibSync(packed, { out: new Uint8Array(size) });
  if (rows.length < size) throw badFile(`It is truncated: its pixels have ${rows.length} of their ${size} bytes.`);
  const { data } = decode(bareFile(head, rows));
  return bits < 8 ? unpackBits(data as Uint8Array, height, width * samples, bits) : data;
}

function coloursOf(indices: ArrayLike<number>, { find }: Header): Uint8Array {
  const [palette, alphas] = ['PLTE', 'tRNS'].map(find).map((chunk) => chunk && contentOf(chunk));
  const count = Math.floor((palette?.length ?? 0) / 3);
  const colours = new Uint8Array(indices.length * (alphas ? 4 : 3));
  for (let pixel = 0, to = 0; pixel < indices.length; pixel++) {
    const index = indices[pixel]!;
    if (index >= count) throw badFile(`A pixel has colour ${index}, but its palette has ${count}.`);
    for (let sample = 0; sample < 3; sample++) colours[to++] = palette![3 * index + sample]!;
    if (alphas) colours[to++] = alphas[index] ?? 255;
  }
  return colours;
}

/** PNG, as `[height, width]` when grey and `[height, width, channels]` otherwise. */
export const png: Format = {
  outline: (source, { partial }) => outlineOf(headerOf(source), partial),

  read(bytes, { partial }) {
    const header = headerOf(sourceOf(bytes));
    const { dtype, shape } = outlineOf(header, partial);
    return { dtype, shape, data: header.indexed ? coloursOf(samplesOf(header), header) : samplesOf(header) };
  },

  write(image) {
    const { dtype, shape, data } = visible(image);
    const [height = 0, width = 0, channels = 1] = shape;
    if (shape.length > 3 || data.length === 0 || width === 0 || channels > 4) {
      const reason = `A PNG is [height, width] or [height, width, 1 to 4], not ${formatSpec(image)}. A stack fits in .tif.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    if (dtype !== 'uint8' && dtype !== 'uint16') {
      const reason = `A PNG holds uint8, uint16 or bool, not ${dtype}. Cast it, or keep every value in .tif or .npy.`;
      throw new OpyardError('DTYPE_MISMATCH', reason);
    }
    return encode({ width, height, channels, depth: dtype === 'uint8' ? 8 : 16, data: data as Uint8Array });
  },
};
