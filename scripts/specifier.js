import { dirname, relative, sep } from 'node:path';

/** How one built file imports another. */
export const specifier = (from, to) =>
  relative(dirname(from), to)
    .replaceAll(sep, '/')
    .replace(/^(?!\.\.\/)/, './');
