import { OpyardError, decodeArray, formatSpec, partsOf } from '@opyard/core';
import { dsvFormat } from 'd3-dsv';
import { badFile, quoted, type Format } from '../../format.js';
import { LOSES_DIGITS, losesDigits, spell } from '../digits.js';
import { parseNumber, type Mark } from './numbers.js';
import { dataRows, type Row } from './rows.js';

/** The decimal mark that the first telling cell shows. A table with none, but with such as 1,234, is refused. */
function markOf(rows: readonly Row[], delimiter: string): Mark {
  let doubt: { line: number; cell: string } | undefined;
  for (const { line, cells } of rows) {
    for (const cell of cells) {
      if (!/[.,]/.test(cell)) continue;
      const [point, comma] = [parseNumber(cell, '.'), parseNumber(cell, ',')];
      if (point === undefined || comma === undefined) return comma === undefined ? '.' : ',';
      // Where points group thousands, spreadsheets separate cells with semicolons.
      if (cell.includes(',') || delimiter === ';') doubt ??= { line, cell };
    }
  }
  if (!doubt) return '.';
  const { line, cell } = doubt;
  const readings = `${parseNumber(cell, '.')} or ${parseNumber(cell, ',')}`;
  throw badFile(`Line ${line}: ${quoted(cell)} is ambiguous: ${readings}. Set decimal (--decimal) to '.' or ','.`);
}

function valueOf(cell: string, mark: Mark, line: number): number {
  const value = parseNumber(cell, mark);
  if (value !== undefined && !losesDigits(cell)) return value;
  const otherMark = parseNumber(cell, mark === '.' ? ',' : '.') !== undefined;
  const fault = otherMark ? `does not use the table's decimal mark, '${mark}'.` : 'is not a number.';
  throw badFile(`Line ${line}: ${quoted(cell)} ${value === undefined ? fault : LOSES_DIGITS}`);
}

/** A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first. */
const asText = (name: string) => name.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");

/** Numbers in delimited text, as float64 `[rows, columns]`. It writes `usual`, and reads what it finds. */
export const table = (usual: string): Format => ({
  read(bytes, options) {
    if (bytes.includes(0)) throw badFile('It is not UTF-8 text: it may be UTF-16 or a workbook. Save it as CSV UTF-8.');
    const { delimiter, rows } = dataRows(new TextDecoder().decode(bytes), usual, options);
    const mark = options.decimal ?? markOf(rows, delimiter);
    const width = rows[0]!.cells.length;
    const data = new Float64Array(rows.length * width);
    let at = 0;
    for (const { line, cells } of rows) for (const cell of cells) data[at++] = valueOf(cell, mark, line);
    return { dtype: 'float64', shape: [rows.length, width], data };
  },

  write(array, { header }) {
    const { dtype, shape } = array;
    if (partsOf(dtype) === 2) throw new OpyardError('DTYPE_MISMATCH', `A table cannot hold ${dtype}. Use .npy.`);
    if (shape.length > 2)
      throw new OpyardError('SHAPE_MISMATCH', `A table cannot hold ${formatSpec(array)}. Use .npy.`);
    const [height = 1, width = 1] = shape;
    if (header && header.length !== width) {
      throw new OpyardError('SHAPE_MISMATCH', `The header has ${header.length} names for ${width} column(s).`);
    }
    const values = decodeArray(array.data, dtype);
    const rows = Array.from({ length: height }, (_, row) =>
      Array.from<number | bigint, string>(values.subarray(row * width, (row + 1) * width), spell).join(usual),
    );
    if (header) rows.unshift(dsvFormat(usual).formatRow(header.map(asText)));
    return new TextEncoder().encode(rows.map((row) => `${row}\n`).join(''));
  },
});
