import { OpyardError, type DType, type Shape, type TypedArray } from '@opyard/core';

/** An array on the host as its dtype stores it: raw bits for float16, interleaved parts for complex. */
export interface StoredArray {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly order?: 'C' | 'F';
  readonly data: TypedArray;
}

/** How a file is read. */
export interface ReadOptions {
  /** CSV and TSV: the decimal mark, where the numbers themselves leave it open. */
  readonly decimal?: '.' | ',' | undefined;
  /** CSV and TSV: how many lines to pass over at the top. Titles and headers with no number need none. */
  readonly skipRows?: number | undefined;
}

/** How a file is written. */
export interface WriteOptions {
  /** TIFF and .npz: 'none', the default, or 'deflate'; for TIFF also 'lzw'. */
  readonly compression?: 'none' | 'deflate' | 'lzw' | undefined;
  /** CSV and TSV: the names of the columns. */
  readonly header?: readonly string[] | undefined;
}

/** A kind of file. What it writes is row-major. */
export interface Format<Content = StoredArray> {
  read(bytes: Uint8Array, options: ReadOptions): Content;
  write(content: Content, options: WriteOptions): Uint8Array;
}

/** The error for a file that cannot be read. */
export const badFile = (reason: string) => new OpyardError('BAD_FILE', reason);

/** No Deflate stream grows by more than this factor, which bounds what a header can honestly claim. */
export const DEFLATE_RATIO = 1032;

/** Text from a file, made short and harmless enough for a message on a terminal. */
export function quoted(text: string): string {
  return `'${text.slice(0, 40).replace(/\p{Cc}/gu, '?')}${text.length > 40 ? '...' : ''}'`;
}
