import { dsvFormat } from 'd3-dsv';
import { badFile, quoted } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import { parseNumber } from './numbers.js';

/** The trimmed cells of a row, and the line where it starts. */
export interface Row {
  readonly line: number;
  readonly cells: string[];
}

const LINE_BREAK = /\r\n?|\n/;

/** Judged by the last line with a digit, because titles and headers may hold any punctuation. */
function delimiterOf(lines: readonly string[], usual: string, { decimal }: LoadOptions): string {
  const declared = /^"?sep=(.)"?$/i.exec(lines[0] ?? '')?.[1];
  if (declared) return declared;
  const sample = (lines.findLast((line) => /\d/.test(line)) ?? '').replace(/"[^"]*"/g, 'quoted').trim();
  const oneColumn = (decimal === ',' || usual !== ',') && /^-?[\d.]+(( \d{3})*,\d+)?$/.test(sample);
  if (oneColumn) return '\t';
  // Spaces alone separate what numpy.savetxt writes.
  return [';', '\t', '|', ',', ' '].find((each) => sample.replaceAll(',\t', ',').includes(each)) ?? usual;
}

const isNumber = (cell: string) => (parseNumber(cell, '.') ?? parseNumber(cell, ',')) !== undefined;
/** What stands where a number went wrong, and so is no sign of a header: NA, #DIV/0!, 12%, 1.2.3. */
const isFailedNumber = (cell: string) => /^(n\/?a|null|none|#[a-z/0]+[!?]?|[-+($€£]*\d[\d.,\s]*[%)€]?)$/i.test(cell);
const isValue = (cell: string) => isNumber(cell) || isFailedNumber(cell);

function splitRows(lines: readonly string[], delimiter: string): Row[] {
  const tidied = delimiter === ' ' ? lines.map((line) => line.trim().replace(/ +/g, ' ')) : lines;
  const rows: Row[] = [];
  let line = 1;
  dsvFormat(delimiter).parseRows(tidied.join('\n'), (raw) => {
    const cells = raw.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
    if (cells.some(Boolean) && !(line === 1 && /^sep=/i.test(cells[0]!))) rows.push({ line, cells });
    line += raw.join('').split('\n').length;
    return null;
  });
  return rows;
}

const endOf = (row: Row) => row.cells.findLastIndex(Boolean) + 1;

/** Drops the empty columns at either side, and those under an empty heading, and refuses ragged rows and holes. */
function rectangle(rows: readonly Row[], header: Row | undefined): Row[] {
  const guide = header ?? rows[0]!;
  const alike = header ? [header] : rows.filter(({ cells }) => cells.length === guide.cells.length);
  const right = alike.reduce((most, row) => Math.max(most, endOf(row)), 0);
  const left = [guide, ...rows].reduce((least, { cells }) => Math.min(least, cells.findIndex(Boolean)), right);
  const isSpacer = (column: number) => header && [header, ...rows].every(({ cells }) => !cells[column]);
  const columns = Array.from({ length: right - left }, (_, i) => left + i).filter((column) => !isSpacer(column));
  return rows.map((row) => {
    const { line, cells } = row;
    const found = Math.max(Math.min(cells.length, right), endOf(row));
    if (found !== right) throw badFile(`Line ${line} has ${found} cell(s), but line ${guide.line} has ${right}.`);
    const hole = columns.find((column) => !cells[column]);
    if (hole !== undefined) throw badFile(`Line ${line}, column ${hole + 1} is empty. Write NaN for a missing value.`);
    return { line, cells: columns.map((column) => cells[column]!) };
  });
}

/** Under a header of one cell, 1,5 may be one number as well as two. */
function checkSingleColumn(rows: readonly Row[]): void {
  const split = rows.find(({ cells }) => cells.length === 2);
  if (!split || !rows.every(({ cells }) => /^-?\d+(;\d+)?$/.test(cells.join(';')))) return;
  const fix = "Set decimal (--decimal) to ',' for one column, or to '.' for two.";
  throw badFile(`Line ${split.line}: ${quoted(split.cells.join())} is ambiguous. ${fix}`);
}

/** Text beside the first numbers is a column of text, a header that holds numbers, or a mistake. */
function checkFirstRow(rows: readonly Row[], header: Row | undefined): void {
  const { line, cells } = rows[0]!;
  const column = cells.findIndex((cell) => cell && !isValue(cell));
  if (column < 0) return;
  const fault = `Line ${line}: ${quoted(cells[column]!)} is not a number.`;
  if (!isValue(rows[1]?.cells[column] ?? '0')) {
    throw badFile(`${fault} Column ${column + 1} holds text: save the table without it.`);
  }
  // Under a header the line is data, which skipping it would lose.
  if (header?.cells.length === cells.length) throw badFile(fault);
  throw badFile(`${fault} If the line is a title or a header, set skipRows (--skip-rows) to ${line}.`);
}

/** The rows of numbers in a table's text: without titles, headers, comments, blank rows and blank margins. */
export function dataRows(file: string, usual: string, options: LoadOptions): { delimiter: string; rows: Row[] } {
  const { skipRows = 0, decimal } = options;
  const lines = file.split(LINE_BREAK).map((line, i) => (i < skipRows || /^#(\s|$)/.test(line) ? '' : line));
  const delimiter = delimiterOf(lines, usual, options);
  const all = splitRows(lines, delimiter);
  const start = all.findIndex(({ cells }) => cells.some(isValue));
  if (start < 0) throw badFile('It has no numbers.');
  const [above, rows] = [all[start - 1], all.slice(start)];
  const header = above && above.cells.filter(Boolean).length > 1 && delimiter !== ' ' ? above : undefined;
  checkFirstRow(rows, header);
  if (above?.cells.length === 1 && delimiter === ',' && !decimal) checkSingleColumn(rows);
  return { delimiter, rows: rectangle(rows, header) };
}
