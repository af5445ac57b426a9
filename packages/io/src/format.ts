import { OpyardError, suggestion, type DType, type Shape, type TypedArray } from '@opyard/core';
import type { LoadOptions, SaveOptions } from './options.js';
import type { Outline } from './outline.js';
import type { Source } from './source.js';

/** An array on the host as its dtype stores it: raw bits for float16, interleaved parts for complex. */
export interface StoredArray {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly order?: 'C' | 'F';
  readonly data: TypedArray;
}

/** A kind of file. What it writes is row-major. */
export interface Format {
  /** What `read` would give, from the headers alone where the format has them. */
  outline(source: Source, options: LoadOptions): Outline;
  /** It gives a promise only where a codec must be loaded first. */
  read(bytes: Uint8Array, options: LoadOptions): StoredArray | Promise<StoredArray>;
  write?(array: StoredArray, options: SaveOptions): Uint8Array;
}

/** A kind of file that holds arrays by name. With `only`, just the array of that name is wanted. */
export interface Archive {
  /** Whether a file is better read an array at a time than whole. */
  readonly inParts?: boolean;
  outlineAll(source: Source, only: string | undefined): Outline[];
  readAll(source: Source, only: string | undefined, options: LoadOptions): Iterable<readonly [string, StoredArray]>;
  writeAll(arrays: ReadonlyMap<string, StoredArray>, options: SaveOptions): Uint8Array;
}

/** Whether a format holds arrays by name. */
export const isArchive = (format: Format | Archive): format is Archive => 'readAll' in format;

/** The error for a file that cannot be read. */
export const badFile = (reason: string) => new OpyardError('BAD_FILE', reason);

/** No Deflate stream grows by more than this factor, which bounds what a header can honestly claim. */
export const DEFLATE_RATIO = 1032;

/** Text from a file, made short and harmless enough for a message on a terminal. */
export function quoted(text: string): string {
  return `'${text.slice(0, 40).replace(/\p{Cc}/gu, '?')}${text.length > 40 ? '...' : ''}'`;
}

/** All of an archive's names, or `only`, which must be among them. */
export function namesToRead(names: string[], only: string | undefined): string[] {
  if (only === undefined) return names;
  if (names.includes(only)) return [only];
  const held = names.slice(0, 20).map(quoted).join(', ') || 'none';
  throw badFile(`It has no array named ${quoted(only)}.${suggestion(only, names) || ` It has: ${held}.`}`);
}

/** A path as it was given, and a file's content, which may still be on its way from a device. */
export type Written = readonly [path: string | URL, bytes: Uint8Array | Promise<Uint8Array>];
