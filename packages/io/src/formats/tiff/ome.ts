import { sizeOf } from '@opyard/core';
import { badFile } from '../../format.js';
import type { Note } from './notes.js';
import type { Page } from './page.js';

type Attributes = Readonly<Record<string, string | undefined>>;

/** An image of an OME-TIFF: the attributes of its element Pixels, and of those that say which pages hold its planes. */
export interface OmeImage {
  readonly pixels: Attributes;
  readonly runs: { readonly attributes: Attributes; elsewhere?: boolean }[];
}

// Only the attributes of four elements are of use, in a text of up to megabytes, so no tree is built.
const ELEMENT = /<(?:\w+:)?(OME|Pixels|TiffData|UUID)(?=[\s/>])([^<>]*)>([^<]*)/g;
const ATTRIBUTE = /\s(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;

function attributesOf(text: string): Attributes {
  const character = (_: string, code: string) => String.fromCharCode(Number(code.replace('x', '0x')));
  const pairs = Array.from(text.matchAll(ATTRIBUTE), ([, key, double, single]) => [key!, double ?? single!] as const);
  return Object.fromEntries(pairs.map(([key, value]) => [key, value.replace(/&#(x?[\da-f]+);/gi, character)]));
}

/** The images that a description lists, if it is OME's. */
export function omeImagesOf(description: string): OmeImage[] | undefined {
  if (!/^\s*</.test(description)) return undefined;
  let root: Attributes | undefined;
  const images: OmeImage[] = [];
  for (const [, name, text, content] of description.matchAll(ELEMENT)) {
    const [attributes, runs] = [attributesOf(text!), images.at(-1)?.runs];
    if (name === 'OME') root ??= attributes;
    else if (name === 'Pixels') images.push({ pixels: attributes, runs: [] });
    else if (name === 'TiffData') runs?.push({ attributes });
    else if (runs?.length && root?.UUID) runs.at(-1)!.elsewhere = content!.trim() !== root.UUID;
  }
  return root && images;
}

const whole = (text: string | undefined, fallback: number) => (/^\d+$/.test(text ?? '') ? Number(text) : fallback);

/** The letters and lengths of the axes that an image's pages run along, outermost first. */
function outerAxesOf({ pixels }: OmeImage, page: Page): { letters: string[]; lengths: number[] } {
  const order = /^XY(ZCT|ZTC|CZT|CTZ|TZC|TCZ)$/.exec(pixels.DimensionOrder ?? '')?.[1];
  const letters = order?.split('').reverse() ?? [];
  // Its channels include the colours that lie in one page.
  const share = (letter: string) => (letter === 'C' ? page.samples * page.planes : 1);
  return { letters, lengths: letters.map((letter) => Math.ceil(whole(pixels[`Size${letter}`], 1) / share(letter))) };
}

/** A run with no attributes stands for all planes, and one that names a page for one. */
const countOf = ({ PlaneCount, NumPlanes, IFD }: Attributes, all: number) =>
  whole(PlaneCount ?? NumPlanes, IFD === undefined ? 0 : 1) || all;

/** How many directories the images say that this file has. */
export function omePageCount(images: readonly OmeImage[]): number {
  const own = images.flatMap(({ runs }) => runs.filter(({ elsewhere }) => !elsewhere));
  return own.reduce((most, { attributes }) => Math.max(most, whole(attributes.IFD, 0) + countOf(attributes, 0)), 0);
}

/** For each plane of an image, in row-major order, the index of its directory. */
function directoriesOf(image: OmeImage, page: Page, available: number, next: number): number[] {
  const { letters, lengths } = outerAxesOf(image, page);
  const [count, fix] = [sizeOf(lengths), 'Load it without axes (--axes) for the pages that it has.'];
  if (image.runs.some(({ elsewhere }) => elsewhere)) throw badFile(`Some of its planes are in other files. ${fix}`);
  if (count > available) throw badFile(`Its axes have ${count} planes, but it has ${available} page(s). ${fix}`);
  const indices = Array<number>(count).fill(-1);
  for (const { attributes } of image.runs) {
    const plane = letters.reduce((sum, letter, i) => sum * lengths[i]! + whole(attributes[`First${letter}`], 0), 0);
    const [first, length] = [whole(attributes.IFD, next), Math.min(countOf(attributes, count), count - plane)];
    for (let i = 0; i < length; i++) indices[plane + i] = first + i;
  }
  if (indices.includes(-1)) throw badFile(`Its description gives no page for plane ${indices.indexOf(-1)}. ${fix}`);
  return indices;
}

/** The file's own axes, less those of length 1, and the directory of each page along them. */
export function omeLayoutOf(images: readonly OmeImage[], page: Page, available: number): Note & { order: number[] } {
  if (images.length === 0) throw badFile('Its axes are described in another file. Load it without axes (--axes).');
  const { letters, lengths } = outerAxesOf(images[0]!, page);
  const differs = (image: OmeImage) =>
    JSON.stringify(outerAxesOf(image, page)) !== JSON.stringify({ letters, lengths });
  if (letters.length === 0 || sizeOf(lengths) === 0) throw badFile('Its OME description is damaged.');
  if (images.some(differs)) throw badFile('It holds images with different axes. Load it without axes (--axes).');
  const count = sizeOf(lengths);
  const order = images.flatMap((image, i) => directoriesOf(image, page, available - i * count, i * count));
  const outer = [images.length, ...lengths];
  const kept = (_: unknown, axis: number) => outer[axis]! > 1;
  const axes = ['I', ...letters].filter(kept).join('') + page.axes;
  return { count: order.length, shape: [...outer.filter(kept), ...page.shape], axes, order };
}
