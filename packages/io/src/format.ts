import { OpyardError, type DType, type Shape, type TypedArray } from '@opyard/core';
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

/** The error for a file that cannot be read. */
export const badFile = (reason: string) => new OpyardError('BAD_FILE', reason);

/** No Deflate stream grows by more than this factor, which bounds what a header can honestly claim. */
export const DEFLATE_RATIO = 1032;

/** Text from a file, made short and harmless enough for a message on a terminal. */
export function quoted(text: string): string {
  return `'${text.slice(0, 40).replace(/\p{Cc}/gu, '?')}${text.length > 40 ? '...' : ''}'`;
}

/** A path as it was given, and a file's content, which may still be on its way from a device. */
export type Written = readonly [path: string | URL, bytes: Uint8Array | Promise<Uint8Array>];
