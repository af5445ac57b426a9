import { OpyardError } from '@opyard/core';
import { quoted, type Format } from '../format.js';
import { jpeg } from './jpeg.js';
import { json } from './json.js';
import { npy } from './npy.js';
import { png } from './png/index.js';
import { table } from './table/index.js';
import { tiff } from './tiff/index.js';

const FORMATS = new Map<string, Format | 'archive'>([
  ['npy', npy],
  ['npz', 'archive'],
  ['tif', tiff],
  ['tiff', tiff],
  ['stk', { ...tiff, write: undefined }],
  ['png', png],
  ['jpg', jpeg],
  ['jpeg', jpeg],
  ['csv', table(',')],
  ['tsv', table('\t')],
  ['txt', table(undefined)],
  ['json', json],
]);

/** The format of a file name or a bare extension, in any case. An archive holds several named arrays. */
export function formatOf(name: string, code: 'BAD_FILE' | 'BAD_ARGUMENT'): Format | 'archive' {
  const extension = /[^./\\]*$/.exec(name)![0];
  const format = FORMATS.get(extension.toLowerCase());
  if (format) return format;
  const known = Array.from(FORMATS.keys(), (each) => `.${each}`).join(', ');
  throw new OpyardError(code, `No format is known by ${quoted(extension)}. The extensions are ${known}.`);
}
