import { OpyardError, decodeArray, formatSpec, partsOf } from '@opyard/core';
import { dsvFormat } from 'd3-dsv';
import { badFile, type Format } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import type { Column } from '../../outline.js';
import { spell } from '../digits.js';
import { bodyOf, type Body } from './body.js';
import { isMissing, isNumber } from './cells.js';
import { selectionOf } from './columns.js';
import { rowsOf } from './rows.js';
import { valuesOf } from './values.js';

function parse(bytes: Uint8Array, usual: string | undefined, options: LoadOptions) {
  if (bytes.includes(0)) throw badFile('It is not UTF-8 text: it may be UTF-16 or a workbook. Save it as CSV UTF-8.');
  const rows = rowsOf(new TextDecoder().decode(bytes), usual, options);
  const body = bodyOf(rows, options);
  const positions = selectionOf(body, options);
  return { body, positions, separator: rows.separator, shape: [body.rows.length, positions.length] };
}

function columnOf({ rows, names }: Body, position: number): Column {
  const present = rows.map(({ cells }) => cells[position] ?? '').filter((cell) => !isMissing(cell));
  const [name, holds] = [names[position], present.every(isNumber) ? 'numbers' : 'text'] as const;
  return { position, ...(name && { name }), holds, missing: rows.length - present.length };
}

/** A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first. */
const asText = (name: string) => name.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");

/**
 * Numbers in delimited text, as float64 `[rows, columns]`. `usual` is the separator that the extension promises. It
 * writes that one, or else tabs, and reads what it finds.
 */
export const table = (usual: string | undefined): Format => ({
  outline(source, options) {
    const { body, positions, shape } = parse(source.read(0, source.size), usual, options);
    return { dtype: 'float64', shape, columns: positions.map((position) => columnOf(body, position)) };
  },

  read(bytes, options) {
    const { body, positions, separator, shape } = parse(bytes, usual, options);
    return { dtype: 'float64', shape, data: valuesOf(body, positions, separator, options) };
  },

  write(array, { header }) {
    const [{ dtype, shape }, separator] = [array, usual ?? '\t'];
    if (partsOf(dtype) === 2) throw new OpyardError('DTYPE_MISMATCH', `A table cannot hold ${dtype}. Use .npy.`);
    if (shape.length > 2)
      throw new OpyardError('SHAPE_MISMATCH', `A table cannot hold ${formatSpec(array)}. Use .npy.`);
    const [height = 1, width = 1] = shape;
    if (header && header.length !== width) {
      throw new OpyardError('SHAPE_MISMATCH', `The header has ${header.length} names for ${width} column(s).`);
    }
    const values = decodeArray(array.data, dtype);
    const rows = Array.from({ length: height }, (_, row) =>
      Array.from<number | bigint, string>(values.subarray(row * width, (row + 1) * width), spell).join(separator),
    );
    if (header) rows.unshift(dsvFormat(separator).formatRow(header.map(asText)));
    return new TextEncoder().encode(rows.map((row) => `${row}\n`).join(''));
  },
});
