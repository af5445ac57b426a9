import { badFile, quoted } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import { LOSES_DIGITS, losesDigits } from '../digits.js';
import type { Body } from './body.js';
import { isMissing, isNumber, isText } from './cells.js';
import { parseNumber, type Mark } from './numbers.js';
import type { Row } from './rows.js';

/** The decimal mark that the first telling cell shows. A table with none, but with such as 1,234, is refused. */
function markOf(rows: readonly Row[], positions: readonly number[], separator: string): Mark {
  let doubt: { line: number; cell: string } | undefined;
  for (const { line, cells } of rows) {
    for (const position of positions) {
      const cell = cells[position] ?? '';
      if (!/[.,]/.test(cell)) continue;
      const [point, comma] = [parseNumber(cell, '.'), parseNumber(cell, ',')];
      if (point === undefined || comma === undefined) return comma === undefined ? '.' : ',';
      // Where points group thousands, spreadsheets separate cells with semicolons.
      if (cell.includes(',') || separator === ';') doubt ??= { line, cell };
    }
  }
  if (!doubt) return '.';
  const { line, cell } = doubt;
  const readings = `${parseNumber(cell, '.')} or ${parseNumber(cell, ',')}`;
  throw badFile(`Line ${line}: ${quoted(cell)} is ambiguous: ${readings}. Set decimal (--decimal) to '.' or ','.`);
}

/** The advice for a column that holds text, if this one does: most of its cells are neither numbers nor missing. */
function textAdvice({ rows, names }: Body, positions: readonly number[], position: number): string {
  const sample = rows.slice(0, 100);
  const holdsText = (at: number) => {
    const cells = sample.map((row) => row.cells[at] ?? '').filter((cell) => !isMissing(cell));
    return cells.filter(isNumber).length < cells.length / 2;
  };
  if (!holdsText(position) && sample.filter(({ cells }) => isText(cells[position])).length < 2) return '';
  const others = positions.filter((at) => at !== position && !holdsText(at));
  const listed = others.slice(0, 8).map((at) => (names[at] ? quoted(names[at]) : at));
  const example = others.length > 0 ? `, such as [${listed.join(', ')}${others.length > 8 ? ', ...' : ''}]` : '';
  return ` Column ${position + 1} holds text: set columns (--columns) to those with numbers${example}.`;
}

function faultOf(body: Body, positions: readonly number[], { line, cells }: Row, position: number, mark: Mark): string {
  const cell = cells[position] ?? '';
  const place = `Line ${line}: ${quoted(cell)}`;
  if (parseNumber(cell, mark) !== undefined) return `${place} ${LOSES_DIGITS}`;
  if (isNumber(cell)) return `${place} does not use the table's decimal mark, '${mark}'.`;
  if (!isMissing(cell)) return `${place} is not a number.${textAdvice(body, positions, position)}`;
  const fault = cell ? `${place} is not a number.` : `Line ${line}, column ${position + 1} is empty.`;
  return `${fault} Set missing (--missing) to 'nan' to load such cells as NaN.`;
}

/** The numbers in some columns of a table, row by row. */
export function valuesOf(body: Body, positions: readonly number[], separator: string, options: LoadOptions) {
  const mark = options.decimal ?? markOf(body.rows, positions, separator);
  const data = new Float64Array(body.rows.length * positions.length);
  let at = 0;
  for (const row of body.rows) {
    for (const position of positions) {
      const cell = row.cells[position] ?? '';
      const value = parseNumber(cell, mark) ?? (options.missing === 'nan' && isMissing(cell) ? NaN : undefined);
      if (value === undefined || losesDigits(cell)) throw badFile(faultOf(body, positions, row, position, mark));
      data[at++] = value;
    }
  }
  return data;
}
