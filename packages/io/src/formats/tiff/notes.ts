// What tifffile, ImageJ and MetaMorph note in a file about the stack that its pages belong to.
import { sizeOf, type Shape } from '@opyard/core';
import type { Directory } from './directory.js';
import type { Page } from './page.js';

/** A stack that starts at a page. */
export interface Note {
  /** How many pages it has. */
  readonly count: number;
  /** Whether the writer says that it gave them one directory, though more directories may follow. */
  readonly oneDirectory?: boolean;
  readonly shape: Shape;
  readonly axes: string;
}

/** The value of a key in ImageJ's description. */
export const imageJValue = (description: string, key: string): string | undefined =>
  description.startsWith('ImageJ=') ? new RegExp(`\n${key}=(.*)`).exec(description)?.[1] : undefined;

/** The axes of a plain stack of pages. */
export function stacked(page: Page, count: number, letter = 'I'): Note {
  const { shape, axes } = page;
  return count === 1 ? { count, shape, axes } : { count, shape: [count, ...shape], axes: letter + axes };
}

function tifffileNote(description: string, page: Page): Note | undefined {
  const lengths = /^(?:\{.*?"shape": ?\[|shape=\()([\d, ]+)[\])]/.exec(description)?.[1];
  const shape = lengths?.match(/\d+/g)?.map(Number);
  const count = shape ? sizeOf(shape) / sizeOf(page.shape) : 0;
  if (!shape || !Number.isInteger(count) || count < 1) return undefined;
  // A tool that crops an image keeps its description, which then says nothing of the new pages.
  const long = (each: Shape) => `,${each.filter((length) => length > 1).join()}`.replace(/,$/, '');
  if (count > 1 && !long(shape).endsWith(long(page.shape))) return undefined;
  const noted = /"axes": ?"([A-Za-z]+)"/.exec(description)?.[1]?.toUpperCase();
  const inner = shape.slice(-page.shape.length).join() === page.shape.join() ? page.axes : '';
  const axes = noted?.length === shape.length ? noted : inner.padStart(shape.length, 'Q');
  return { count, shape, axes, oneDirectory: /"truncated": ?true/.test(description) };
}

function imageJNote(description: string, page: Page): Note | undefined {
  if (!description.startsWith('ImageJ=')) return undefined;
  const lengthOf = (key: string) => Number.parseInt(imageJValue(description, key) ?? '1') || 1;
  const lengths = ['frames', 'slices', 'channels'].map(lengthOf);
  let images = lengthOf('images');
  // Some writers count the colours of a page as channels, and as images too.
  if (lengths[2]! > 1 && lengths[2] === page.planes) {
    if (images === sizeOf(lengths)) images /= lengths[2]!;
    if (images === lengths[0]! * lengths[1]!) lengths[2] = 1;
  }
  const count = sizeOf(lengths);
  if (images > 1 && images !== count) return stacked(page, images);
  const kept = (_: unknown, axis: number) => lengths[axis]! > 1;
  const axes = ['T', 'Z', 'C'].filter(kept).join('') + page.axes;
  return { count, shape: [...lengths.filter(kept), ...page.shape], axes };
}

/** MetaMorph has a record for each plane, which starts with its distance along z. */
function metaMorphNote(directory: Directory, page: Page): Note | undefined {
  const count = directory.fields.get('metaMorphPlanes')?.count;
  return count ? stacked(page, count, directory.first('metaMorphPlanes', 0) > 0 ? 'Z' : 'I') : undefined;
}

/** What a directory and its description say of the stack that starts at its page. */
export function noteOf(directory: Directory, description: string, page: Page): Note | undefined {
  return tifffileNote(description, page) ?? imageJNote(description, page) ?? metaMorphNote(directory, page);
}
