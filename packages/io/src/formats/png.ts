import { OpyardError, formatSpec } from '@opyard/core';
import { decode, encode, hasPngSignature, type IndexedColors } from 'fast-png';
import { unpackBits, viewOf } from '../bytes.js';
import { DEFLATE_RATIO, badFile, type Format } from '../format.js';
import { visible } from './mask.js';

/** fast-png trusts the lengths in a file, so they are checked before it allocates. */
function checkClaims(bytes: Uint8Array): void {
  const view = viewOf(bytes);
  const chunks = [];
  for (let at = 8; chunks.at(-1) !== 'IEND'; at += 12 + view.getUint32(at)) {
    if (at + 12 > bytes.length) throw badFile('It is truncated.');
    chunks.push(String.fromCharCode(...bytes.subarray(at + 4, at + 8)));
  }
  if (chunks.lastIndexOf('IHDR') !== 0 || view.getUint32(8) !== 13) throw badFile('Its header is damaged.');
  const [width, height, bits, interlaced] = [view.getUint32(16), view.getUint32(20), bytes[24]!, bytes[28]];
  if (width * height === 0 || (width * height * bits) / 8 > bytes.length * DEFLATE_RATIO) {
    throw badFile(`Its header claims ${width}x${height} pixels, which ${bytes.length} bytes cannot hold.`);
  }
  if (interlaced && bits < 8) throw badFile(`Interlaced ${bits}-bit images are not read. Save it without interlacing.`);
}

function coloursOf(indices: Uint8Array, palette: IndexedColors, channels: number): Uint8Array {
  const colours = new Uint8Array(indices.length * channels);
  indices.forEach((index, pixel) => {
    if (!palette[index]) throw badFile(`A pixel has colour ${index}, but its palette has ${palette.length}.`);
    colours.set(palette[index], pixel * channels);
  });
  return colours;
}

/** PNG, as `[height, width]` when grey and `[height, width, channels]` otherwise. */
export const png: Format = {
  read(bytes) {
    if (!hasPngSignature(bytes)) throw badFile('It does not start as a PNG file does.');
    checkClaims(bytes);
    const { width, height, depth, channels, palette, data } = decode(bytes, { checkCrc: true });
    const samples = depth < 8 ? unpackBits(data as Uint8Array, height, width * channels, depth) : data;
    if (palette?.[0] && channels === 1) {
      const shape = [height, width, palette[0].length] as const;
      return { dtype: 'uint8', shape, data: coloursOf(samples as Uint8Array, palette, shape[2]) };
    }
    const dtype = depth === 1 ? 'bool' : depth === 16 ? 'uint16' : 'uint8';
    return { dtype, shape: channels === 1 ? [height, width] : [height, width, channels], data: samples };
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
