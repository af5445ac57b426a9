import { OpyardError } from '@opyard/core';
import { viewOf } from '../bytes.js';
import { badFile } from '../format.js';
import type { Source } from '../source.js';
import { lazily } from './lazy.js';

/** A block of 64 samples takes a bit at least, and colours may be stored at a sixteenth of the pixels. */
export const JPEG_RATIO = 8 * 64 * 16;
/** The decoder has 2 GiB, for the pixels and for a progressive file's coefficients. */
const MOST_PIXELS = 2 ** 27;

const [JFIF, START_OF_SCAN, END_OF_IMAGE] = [0xe0, 0xda, 0xd9];
/** The markers of a frame: baseline, extended and progressive, and then the kinds that are not read. */
const FRAMES = [0xc0, 0xc1, 0xc2];
const RARE_FRAMES = [0xc3, 0xc5, 0xc6, 0xc7, 0xc9, 0xca, 0xcb, 0xcd, 0xce, 0xcf];

/** What cameras write by mistake. Any other complaint means that libjpeg has made pixels up. */
const HARMLESS = /JFIF revision|Invalid SOS parameters|: \d extraneous bytes/;

/** What a JPEG stream says before its pixels. */
export interface JpegHeader {
  readonly width: number;
  readonly height: number;
  readonly samples: number;
  /** Where the pixels start. */
  readonly scanAt: number;
  /** Pixels to a unit: 1 for the inch, 2 for the centimetre. */
  readonly density?: { readonly unit: number; readonly x: number; readonly y: number };
}

function frameOf(marker: number, view: DataView) {
  if (RARE_FRAMES.includes(marker)) throw badFile('Its JPEG data is lossless or arithmetic, which is not read.');
  const [bits, height, width, samples] = [view.getUint8(0), view.getUint16(1), view.getUint16(3), view.getUint8(5)];
  if (bits !== 8) throw badFile(`Its JPEG data has ${bits}-bit samples, and only 8-bit ones are read.`);
  if (samples !== 1 && samples !== 3) {
    throw badFile(`Its JPEG data has ${samples} samples a pixel. Only grey and RGB are read, not CMYK or alpha.`);
  }
  return { width, height, samples };
}

/** The header of a JPEG stream, checked against the stream's size. */
export function jpegHeaderOf(source: Source): JpegHeader {
  if (source.read(0, 2).join() !== '255,216') throw badFile('It does not start as JPEG data does.');
  let [frame, density]: [ReturnType<typeof frameOf>?, JpegHeader['density']?] = [];
  let at = 2;
  for (;;) {
    const bytes = source.read(at, 16);
    if (bytes.length < 10) throw badFile('It is truncated inside its JPEG header.');
    const [marker, content] = [bytes[1]!, viewOf(bytes.subarray(4))];
    if (bytes[0] !== 0xff || marker === 0xff || marker === 0) at++;
    else if (marker === START_OF_SCAN) break;
    else {
      if (FRAMES.includes(marker) || RARE_FRAMES.includes(marker)) frame ??= frameOf(marker, content);
      if (marker === JFIF && bytes.length === 16 && String.fromCharCode(...bytes.subarray(4, 8)) === 'JFIF') {
        density = { unit: content.getUint8(7), x: content.getUint16(8), y: content.getUint16(10) };
      }
      at += 2 + viewOf(bytes).getUint16(2);
    }
  }
  if (!frame) throw badFile('Its JPEG header is damaged.');
  const { width, height } = frame;
  if (width * height === 0 || width * height > source.size * JPEG_RATIO) {
    throw badFile(`Its JPEG header claims ${width}x${height} pixels, which ${source.size} bytes cannot hold.`);
  }
  return { ...frame, density, scanAt: at };
}

function hasEnd(bytes: Uint8Array, from: number): boolean {
  let at = bytes.lastIndexOf(END_OF_IMAGE);
  while (at > from && bytes[at - 1] !== 0xff) at = bytes.lastIndexOf(END_OF_IMAGE, at - 1);
  return at > from;
}

function complain(message: string): void {
  if (!HARMLESS.test(message)) throw badFile(`Its JPEG data is damaged: ${message}.`);
}

const libjpeg = lazily('JPEG', async () => (await import('./mozjpeg.js')).startMozjpeg(complain));

/** Loads libjpeg, and gives the function that decodes a stream to grey or RGB. */
export async function openJpeg() {
  const decode = await libjpeg();
  return (bytes: Uint8Array, { width, height, samples, scanAt }: JpegHeader): Uint8Array => {
    if (width * height > MOST_PIXELS) throw new OpyardError('LIMIT', 'A JPEG image has at most 2^27 pixels.');
    // libjpeg makes only its first complaint, so a harmless one would hide this.
    if (!hasEnd(bytes, scanAt)) throw badFile('It is truncated: its JPEG data has no end.');
    const data = decode(bytes);
    if (data.length !== 4 * width * height) throw badFile('Its JPEG header is damaged.');
    const pixels = new Uint8Array(width * height * samples);
    for (let from = 0, to = 0; to < pixels.length; from += 4) {
      for (let sample = 0; sample < samples; sample++) pixels[to++] = data[from + sample]!;
    }
    return pixels;
  };
}
