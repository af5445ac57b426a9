import { suggestion } from '@opyard/core';
import { badFile, quoted } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import { placesOf, type Body } from './body.js';
import type { Row } from './rows.js';

const endOf = (row: Row) => row.cells.findLastIndex(Boolean) + 1;

/** A table's width, without its empty right margin. Ragged rows are refused. */
function widthOf({ rows, header }: Body, { missing }: LoadOptions): number {
  const guide = header ?? rows[0]!;
  const alike = header ? [header] : rows.filter(({ cells }) => cells.length === guide.cells.length);
  const used = alike.reduce((most, row) => Math.max(most, endOf(row)), 0);
  for (const row of rows) {
    const found = Math.max(Math.min(row.cells.length, used), endOf(row));
    if (found !== used) throw badFile(`Line ${row.line} has ${found} cell(s), but line ${guide.line} has ${used}.`);
  }
  // With no header to tell a margin from a column, an empty cell is a missing value.
  if (missing !== 'nan' || header) return used;
  return rows.reduce((least, { cells }) => Math.min(least, cells.length), Infinity);
}

/** The positions of a table's columns, without the empty margins and the empty columns under an empty heading. */
export function positionsOf(body: Body, options: LoadOptions): number[] {
  const { rows, header, names } = body;
  const all = Array.from({ length: widthOf(body, options) }, (_, position) => position);
  const isUsed = (position: number) => Boolean(names[position]) || rows.some(({ cells }) => cells[position]);
  if (header) return all.filter(isUsed);
  return options.missing === 'nan' ? all : all.slice(all.findIndex(isUsed));
}

function positionOf(name: string, { names, rows }: Body): number {
  const [position, other] = placesOf(name, names);
  if (other) throw badFile(`Its columns ${position} and ${other} are both ${quoted(name)}. Give a position.`);
  if (position !== undefined) return position;
  const known = names.filter(Boolean);
  const later = rows.find(({ cells }) => cells.includes(name))?.line;
  const hint = later
    ? ` If line ${later} is the header, set skipRows (--skip-rows) to ${later - 1}.`
    : known.length === 0
      ? ' It has no header: give positions, from 0.'
      : suggestion(
          name,
          known.map((each) => quoted(each).slice(1, -1)),
        ) || ` It has: ${known.slice(0, 30).map(quoted).join(', ')}.`;
  throw badFile(`It has no column named ${quoted(name)}.${hint}`);
}

/** The positions of the columns to load. */
export function selectionOf(body: Body, options: LoadOptions): number[] {
  const chosen = options.columns?.map((column) => (typeof column === 'string' ? positionOf(column, body) : column));
  const positions = positionsOf(body, options);
  const outside = chosen?.find((position) => position > positions.at(-1)!);
  if (outside !== undefined) throw badFile(`It has no column ${outside}: its positions are 0 to ${positions.at(-1)}.`);
  return chosen ?? positions;
}
