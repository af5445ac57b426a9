import { badFile, quoted } from '../../format.js';
import type { LoadOptions } from '../../options.js';
import { isNumber, isValue } from './cells.js';
import { parseNumber, type Mark } from './numbers.js';

/** Best first, where the cells do not tell them apart. */
const SEPARATORS = [';', '\t', '|', ','];
const SAMPLED_LINES = 50;
/** Any separator would do for one column, but a comma. */
const ONE_COLUMN = '\t';

const hasDigit = (line: string) => /\d/.test(line);

/** The error for a comma that may separate two cells, or be a decimal mark. */
export const pairOrDecimal = (line: number, text: string) =>
  badFile(
    `Line ${line}: ${quoted(text)} is ambiguous. Set decimal (--decimal) to ',' for one column, ` +
      "or separator (--separator) to ',' for two.",
  );

/** The digits that a separator leaves in whole numbers. A wrong one cuts numbers, or glues them to text. */
function digitsKept(sample: readonly string[], separator: string): number {
  const cells = sample.flatMap((line) => line.split(separator)).map((cell) => cell.trim());
  return cells.filter(isNumber).join('').replace(/\D/g, '').length;
}

/** For lines such as 10,5: a comma if they are pairs, and else that of one column. */
function commaOrNone(lines: readonly string[], usual: string | undefined, decimal: Mark | undefined): string {
  if (decimal === ',') return ONE_COLUMN;
  const isFilled = (line: string) => /[^\s,]/.test(line);
  const start = lines.findIndex((line) => line.split(',').some((cell) => isValue(cell.trim())));
  const rows = lines
    .slice(start)
    .filter(isFilled)
    .map((line) => line.trim());
  if (!rows.some((row) => row.includes(','))) return ONE_COLUMN;
  const header = lines[start - 1]?.trim() ?? '';
  // A space after the comma, which the rows lack, is the mark of a single name such as 'Length, mm'.
  if (/^("[^"]*"|[^",]+),("[^"]*"|[^",\s][^",]*)$/.test(header)) return ',';
  if (!rows.every((row) => row.includes(','))) return ONE_COLUMN;
  const marks: Mark[] = decimal ? [decimal] : [',', '.'];
  if (!marks.some((mark) => rows.every((row) => parseNumber(row, mark) !== undefined))) return ',';
  if (decimal || usual || (header && !header.replace(/"[^"]*"/g, '').includes(','))) return ONE_COLUMN;
  throw pairOrDecimal(start + 1, rows[0]!);
}

/**
 * The character between a table's cells. It is judged by the last lines with a digit, because titles and headers may
 * hold any punctuation. `usual` is the one that the extension promises.
 */
export function separatorOf(lines: readonly string[], usual: string | undefined, options: LoadOptions): string {
  const declared = options.separator ?? /^"?sep=(.)"?$/i.exec(lines[0] ?? '')?.[1];
  if (declared) return declared;
  const sample: string[] = [];
  for (let at = lines.length - 1; at >= 0 && sample.length < SAMPLED_LINES; at--) {
    if (hasDigit(lines[at]!))
      sample.push(
        lines[at]!.replace(/"[^"]*"/g, 'quoted')
          .replaceAll(',\t', ',')
          .trim(),
      );
  }
  const last = sample[0] ?? '';
  const usedIn = (separator: string) => sample.filter((line) => line.includes(separator)).length;
  const candidates = SEPARATORS.filter((each) => last.includes(each) || usedIn(each) > sample.length / 2);
  const bare = /^[-+−]?[\d.]+(( \d{3})*,[-+]?[\d.]+)?(e[-+]?\d+)?$/i.test(last);
  if (bare && (options.decimal === ',' || usual !== ',') && candidates.every((each) => each === ',')) {
    return commaOrNone(lines, usual, options.decimal);
  }
  // Spaces alone separate what numpy.savetxt writes.
  const spaced = last.includes(' ') && !SEPARATORS.some((each) => last.includes(each));
  if (spaced && (candidates.length === 0 || last.split(/ +/).every(isNumber))) return ' ';
  const scores = candidates.map((each) => digitsKept(sample, each));
  return candidates[scores.indexOf(Math.max(...scores))] ?? usual ?? ONE_COLUMN;
}
