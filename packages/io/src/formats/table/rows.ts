import { dsvFormat } from 'd3-dsv';
import { badFile } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import { separatorOf } from './separator.js';

/** The trimmed cells of a row, and the line where it starts. */
export interface Row {
  readonly line: number;
  readonly cells: readonly string[];
}

/** A table's text as rows, without blank lines. */
export interface Rows {
  readonly separator: string;
  readonly rows: readonly Row[];
  /** The cells of the comment at a line, if there is one: numpy.savetxt writes its header so. */
  readonly commentAt: (line: number) => readonly string[] | undefined;
}

const LINE_BREAK = /\r\n?|\n/;
const COMMENT = /^#(\s|$)/;

function splitRows(lines: readonly string[], separator: string): Row[] {
  const tidied = separator === ' ' ? lines.map((line) => line.trim().replace(/ +/g, ' ')) : lines;
  const rows: Row[] = [];
  let line = 1;
  dsvFormat(separator).parseRows(tidied.join('\n'), (raw) => {
    const cells = raw.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
    const blank = cells.length === 1 && tidied[line - 1]?.trim() === '';
    if (!blank && !(line === 1 && /^"?sep=/i.test(lines[0]!))) rows.push({ line, cells });
    line += raw.some((cell) => cell.includes('\n')) ? raw.join('').split('\n').length : 1;
    return null;
  });
  return rows;
}

/** A quote that is never closed takes all the rows after it into its cell. */
function checkQuotes(lines: readonly string[], last: Row | undefined): void {
  if (!last?.cells.at(-1)!.includes('\n')) return;
  const quotes =
    lines
      .slice(last.line - 1)
      .join('')
      .split('"').length - 1;
  if (quotes % 2 === 1) throw badFile(`Line ${last.line}: a quote is never closed.`);
}

/** Splits a table's text. */
export function rowsOf(text: string, usual: string | undefined, options: LoadOptions): Rows {
  const { skipRows = 0, skipFooter = 0 } = options;
  const all = text.split(LINE_BREAK);
  const lines = all.map((line, i) => (i < skipRows || COMMENT.test(line) ? '' : line));
  for (let left = skipFooter; left > 0 && lines.length > 0;) left -= Number(/[^\s,;|]/.test(lines.pop()!));
  const separator = separatorOf(lines, usual, options);
  const rows = splitRows(lines, separator);
  checkQuotes(lines, rows.at(-1));
  const commentAt = (line: number) =>
    line > skipRows && COMMENT.test(all[line - 1]!)
      ? splitRows([all[line - 1]!.slice(2)], separator)[0]?.cells
      : undefined;
  return { separator, rows, commentAt };
}
