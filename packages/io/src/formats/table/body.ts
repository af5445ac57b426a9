// Tells the rows of data from the titles and the header above them.
import { badFile, quoted } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import { isText, isValue } from './cells.js';
import type { Row, Rows } from './rows.js';
import { pairOrDecimal } from './separator.js';

/** A table without its titles. */
export interface Body {
  readonly rows: readonly Row[];
  /** The row that says how wide the table is, if one does. */
  readonly header: Row | undefined;
  /** By position. A column with no name has ''. */
  readonly names: readonly string[];
}

const isBlank = ({ cells }: Row) => !cells.some(Boolean);
const filled = ({ cells }: Row) => cells.filter(Boolean).length;
const patternOf = (cell = '') => cell.replace(/\d/g, '0');

/** The positions of the cells that hold a name. Case counts only where it tells cells apart. */
export function placesOf(name: string, cells: readonly string[]): number[] {
  const exact = cells.includes(name);
  return cells.flatMap((cell, i) => ((exact ? cell === name : cell.toLowerCase() === name.toLowerCase()) ? i : []));
}

/** Whether a row with no number is data all the same: it has the date or the text of the row below, and nothing else. */
function resembles(row: Row, below: Row): boolean {
  if (row.cells.length !== below.cells.length) return false;
  const isDate = (cell: string, i: number) =>
    isText(cell) && /^\d[\d\-/:.T Z+]*$/.test(cell) && patternOf(cell) === patternOf(below.cells[i]);
  return row.cells.some(isDate) || row.cells.every((cell, i) => !cell || isText(below.cells[i]));
}

/** pandas heads columns that have no names with their positions, after an empty cell over its index. */
const isNumbered = (row: Row, below: Row | undefined) =>
  row.cells.length > 1 && row.cells.every((cell, i) => cell === (i ? String(i - 1) : '')) && below?.cells[0] === '0';

/** The index of the header's row, or -1, and that of the first row of data. */
function boundsOf(rows: readonly Row[], wanted: readonly string[]): [header: number, start: number] {
  const first = rows.findIndex(({ cells }) => cells.some(isValue));
  if (first < 0) throw badFile('It has no numbers.');
  const named = ({ cells }: Row) => wanted.length > 0 && wanted.every((name) => placesOf(name, cells).length > 0);
  let header = first - 1;
  while (header >= 0 && (isBlank(rows[header]!) || resembles(rows[header]!, rows[first]!))) header--;
  const byName = rows.slice(0, header + 1).findLastIndex(named);
  // Names that are numbers, such as years, show that their row is the header.
  if (byName < 0 && (named(rows[first]!) || isNumbered(rows[first]!, rows[first + 1]))) return [first, first + 1];
  return [byName < 0 ? header : byName, header + 1];
}

/** R writes no name over the names of the rows, which are text or count from 1. */
function lacksFirstName(names: readonly string[], rows: readonly Row[], separator: string): boolean {
  if (names.length !== rows[0]!.cells.length - 1 || !rows[0]!.cells.at(-1)) return false;
  const counts = separator !== ',' && rows.every(({ cells }, i) => cells[0] === String(i + 1));
  return counts || rows.every(({ cells }) => isText(cells[0]));
}

/** Under a header of one cell, 1,5 may be one number as well as two. */
function checkSingleColumn(rows: readonly Row[]): void {
  const split = rows.find(({ cells }) => cells.length === 2);
  if (!split || !rows.every(({ cells }) => /^-?\d+(;\d+)?$/.test(cells.join(';')))) return;
  throw pairOrDecimal(split.line, split.cells.join());
}

/** With no header above it, a first row may be a header that holds numbers, even where its text is not loaded. */
function checkFirstRow([first, second]: readonly Row[], { columns, skipRows }: LoadOptions): void {
  const { line, cells } = first!;
  const fix = `If the line is a title or a header, set skipRows (--skip-rows) to ${line}`;
  const text = cells.find((cell, i) => isText(cell) && !isText(second?.cells[i]));
  if (text !== undefined && (!columns || (second && skipRows === undefined))) {
    throw badFile(`Line ${line}: ${quoted(text)} is not a number. ${fix}.`);
  }
  const years = cells.filter(isValue).map(Number);
  const rising = years.length > 1 && years.every((year, i) => year > (years[i - 1] ?? 1799) && year <= 2200);
  if (
    columns &&
    skipRows === undefined &&
    rising &&
    years.every(Number.isInteger) &&
    cells.some((cell) => isText(cell))
  ) {
    throw badFile(`Line ${line} may be a header of years. ${fix}, and if it is data, to ${line - 1}.`);
  }
}

/** A row of totals would pass for data when the column with its label is not loaded. */
function checkLastRow(rows: readonly Row[]): void {
  const { line, cells } = rows.at(-1)!;
  const at = cells.findIndex((cell) => /^((grand )?totals?|sum|summe|gesamt|mean|average):?$/i.test(cell));
  if (at < 0 || rows.length < 2 || rows.find((row) => row.cells[at] === cells[at])!.line < line) return;
  const fix = 'Set skipFooter (--skip-footer) to 1 to leave the line out, or to 0 if it is data.';
  throw badFile(`Line ${line}: ${quoted(cells[at]!)} seems to sum up the rows above. ${fix}`);
}

/** Finds the data among a table's rows. Rows of empty cells are data only where values may be missing. */
export function bodyOf({ rows: all, separator, commentAt }: Rows, options: LoadOptions): Body {
  const wanted = options.columns?.filter((column) => typeof column === 'string') ?? [];
  const [at, start] = boundsOf(all, wanted);
  const [above, below] = [all[at], all.slice(start)];
  const full = below.filter((row) => !isBlank(row));
  if (full.length === 0) throw badFile('It has no numbers.');
  const width = full[0]!.cells.length;

  let names = above?.cells ?? commentAt(full[0]!.line - 1) ?? [];
  const shifted = above !== undefined && lacksFirstName(names, full, separator);
  if (shifted) names = ['', ...names];
  // Where spaces separate cells, they may stand inside names too.
  const binding = above && filled(above) > 1 && (separator !== ' ' || wanted.length > 0);
  const header = binding ? { line: above.line, cells: names } : undefined;
  // A title is one cell, however many empty ones follow. So is the header of one column, beside an index or alone.
  const isTitle = above && filled(above) === 1 && filled(full[0]!) > (names[0] ? 1 : 2);
  if (!header && (names.length !== width || isTitle)) names = [];
  if (names.length !== width) checkFirstRow(full, options);
  if (above?.cells.length === 1 && !shifted && separator === ',' && !options.decimal && !options.separator) {
    checkSingleColumn(full);
  }

  if (options.skipFooter === undefined) checkLastRow(full);

  if (options.missing !== 'nan') return { rows: full, header, names };
  const first = above && names.length === 0 ? full[0]!.line : 0;
  const rows = below.filter((row) => !isBlank(row) || (row.line > first && row.cells.length >= width));
  return { rows, header, names };
}
