import { OpyardError, formatSpec, type Shape } from '@opyard/core';
import { badFile } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import type { Source } from '../../source.js';
import { RAW } from './compression.js';
import { readDirectories, type Directory } from './directory.js';
import { noteOf, stacked, type Note } from './notes.js';
import { omeImagesOf, omeLayoutOf, omePageCount, type OmeImage } from './ome.js';
import { describePage, type Page } from './page.js';

/** The pages of a file, in the order of its array. */
export interface Stack {
  readonly littleEndian: boolean;
  readonly pages: readonly Page[];
  readonly shape: Shape;
  readonly axes: string;
  readonly directories: readonly Directory[];
  /** The page of each directory that has one in the stack. */
  readonly images: ReadonlyMap<Directory, Page>;
  readonly description: string;
  readonly ome: readonly OmeImage[] | undefined;
}

/** The flags in subfileType of a thumbnail or a pyramid's smaller level, and of a mask of transparency. */
const [REDUCED, MASK] = [1, 4];
const [OLD_REDUCED, PHOTOMETRIC_MASK] = [2, 4];

const isExtra = (tags: Directory) =>
  (tags.first('subfileType', 0) & (REDUCED | MASK)) !== 0 ||
  tags.first('oldSubfileType', 1) === OLD_REDUCED ||
  tags.first('photometric', 1) === PHOTOMETRIC_MASK;

/** The directories of the images themselves. A camera's file hangs its image from its thumbnail. */
function imageDirectories(directories: readonly Directory[]): readonly Directory[] {
  const full = directories.flatMap((parent) => {
    const width = parent.first('width', 0);
    const large = parent.children().filter((child) => child.first('width', 0) >= width);
    return [parent, ...large].filter((each) => !isExtra(each));
  });
  return full.length > 0 ? full : directories;
}

function checkAlike(pages: readonly Page[]): void {
  const [first] = pages;
  if (!first) throw badFile('It has no pages.');
  const odd = pages.findIndex((page) => formatSpec(page) !== formatSpec(first));
  if (odd < 0) return;
  throw badFile(
    `It is not a stack: page 1 is ${formatSpec(first)}, but page ${odd + 1} is ${formatSpec(pages[odd]!)}.`,
  );
}

const tooFew = (claimed: number, held: number) =>
  badFile(
    `It is truncated, or was cut out of a stack: it says that it has ${claimed} pages, but ${held} can be found. ` +
      'Set partial (--partial) to load those.',
  );

/** The pages that lie one after another from a directory's own, as many of `count` as there is room for. */
function following(page: Page, count: number, limits: readonly number[]): Page[] {
  const [start] = page.offsets as [number];
  if (page.codec !== RAW || page.leastBytes === 0) return [page];
  const end = limits.reduce((least, limit) => (limit > start ? Math.min(least, limit) : least), Infinity);
  // Tiles are stored whole, and strips without rows to spare.
  const tiled = page.blockWidth !== page.width && page.byteCounts.length > 0;
  const stride = Math.max(page.leastBytes, tiled ? page.byteCounts.reduce((sum, each) => sum + each) : 0);
  const length = end === Infinity ? 1 : Math.max(1, Math.min(count, Math.floor((end - start) / stride)));
  return Array.from({ length }, (_, i) => ({ ...page, offsets: page.offsets.map((offset) => offset + i * stride) }));
}

/** All pages, with those that have no directory of their own, and the note that covers them all if one does. */
function notedPages(source: Source, stack: Omit<Stack, keyof Note | 'pages'>, partial?: boolean) {
  const { directories, images, description } = stack;
  const entries = [...images];
  const limits = [source.size, ...directories.map(({ at }) => at)];
  const [pages, notes]: [Page[], (Note | undefined)[]] = [[], []];
  // tifffile may write several stacks to a file, and describes each at its first page.
  const several = description.startsWith('{');
  let least = 0;
  for (let at = 0; at < entries.length;) {
    const [directory, page] = entries[at]!;
    const text = at === 0 ? description : several ? directory.text('description') : '';
    const note = at === 0 || several ? noteOf(directory, text, page) : undefined;
    const count = note?.count ?? 1;
    const alone = count > 1 && (note!.oneDirectory || entries.length === 1);
    const found = alone ? following(page, count, limits) : entries.slice(at, at + count).map(([, each]) => each);
    at += alone ? 1 : found.length;
    for (const each of found) pages.push(each);
    least += found.reduce((sum, each) => sum + each.leastBytes, 0);
    if (least > source.size) {
      const claim = `${pages.length} page(s) of ${formatSpec(page)}`;
      throw badFile(`It is truncated: it claims ${claim}, which ${source.size} bytes cannot hold.`);
    }
    // A tool that joins or picks pages may copy the description to each.
    const repeated = notes.length > 0 && text === description && !note?.oneDirectory;
    if (found.length < count && !partial && !repeated) throw tooFew(pages.length - found.length + count, pages.length);
    notes.push(note);
  }
  return { pages, note: notes[0]?.count === pages.length ? notes[0] : undefined };
}

/** The pages of an OME-TIFF along its own axes. */
function alongOmeAxes({ ome, directories, images }: Omit<Stack, keyof Note | 'pages'>) {
  const { order, shape, axes } = omeLayoutOf(ome!, images.values().next().value!, images.size);
  const pages = order.flatMap((index) => images.get(directories[index]!) ?? []);
  if (pages.length !== order.length || new Set(pages).size !== images.size) {
    throw badFile(`Its axes do not match its ${images.size} page(s). Load it without axes (--axes) for those.`);
  }
  return { pages, shape, axes };
}

/** What the option `axes` would give for an OME-TIFF, unless it would fail. */
export function ownAxesOf(stack: Stack): Pick<Stack, 'shape' | 'axes'> | undefined {
  try {
    return stack.ome && alongOmeAxes(stack);
  } catch (error) {
    if (error instanceof OpyardError) return undefined;
    throw error;
  }
}

/** Finds a file's pages, and checks that they are all that it says it holds. */
export function stackOf(source: Source, { axes, partial }: LoadOptions): Stack {
  const { littleEndian, directories } = readDirectories(source);
  const images = new Map(imageDirectories(directories).map((each) => [each, describePage(each)]));
  checkAlike([...images.values()]);
  const description = images.keys().next().value!.text('description') || directories[0]!.text('description');
  const file = { littleEndian, directories, images, description, ome: omeImagesOf(description) };
  const { pages, note = stacked(pages[0]!, pages.length) } = notedPages(source, file, partial);
  if (file.ome && axes) return { ...file, ...alongOmeAxes(file) };
  const claimed = omePageCount(file.ome ?? []);
  if (claimed > Math.max(directories.length, pages.length) && !partial) throw tooFew(claimed, directories.length);
  return { ...file, pages, shape: note.shape, axes: note.axes };
}
