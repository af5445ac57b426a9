import { OpyardError } from '@opyard/core';
import { quoted, type Archive, type Format } from '../format.js';
import { jpeg } from './jpeg.js';
import { json } from './json.js';
import { npy } from './npy.js';
import { npz } from './npz.js';
import { png } from './png/index.js';
import { safetensors } from './safetensors/index.js';
import { table } from './table/index.js';
import { tiff } from './tiff/index.js';

const FORMATS = new Map<string, Format | Archive>([
  ['npy', npy],
  ['npz', npz],
  ['safetensors', safetensors],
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

const extensionOf = (name: string) => /[^./\\]*$/.exec(name)![0];

/** The format of a file name or a bare extension, in any case, if there is one. */
export const knownFormat = (name: string) => FORMATS.get(extensionOf(name).toLowerCase());

/** That format, or an error that lists the extensions. */
export function formatOf(name: string, code: 'BAD_FILE' | 'BAD_ARGUMENT'): Format | Archive {
  const format = knownFormat(name);
  if (format) return format;
  if (extensionOf(name).toLowerCase() === 'zarr') {
    throw new OpyardError(code, 'A Zarr array is a folder of files, so it has no bytes of its own. Use load or save.');
  }
  const known = [...FORMATS.keys(), 'zarr'].map((each) => `.${each}`).join(', ');
  throw new OpyardError(code, `No format is known by ${quoted(extensionOf(name))}. The extensions are ${known}.`);
}
