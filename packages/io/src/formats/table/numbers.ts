/** A decimal mark. */
export type Mark = '.' | ',';

const WORDS = new Map([
  ['nan', NaN],
  ['inf', Infinity],
  ['infinity', Infinity],
  ['∞', Infinity],
  ['true', 1],
  ['false', 0],
]);

/** Digits, in groups of three or not, then a fraction and an exponent. */
const pattern = (mark: Mark, group: Mark) =>
  new RegExp(`^(?=[${mark}]?\\d)(\\d*|[1-9]\\d{0,2}(?:[${group}'’\\s]\\d{3})+)(?:[${mark}](\\d*))?(e[-+]?\\d+)?$`, 'i');
const PATTERNS = { '.': pattern('.', ','), ',': pattern(',', '.') };
const PLAIN = /^-?\d+(?:\.\d+)?$/;

/** The number that a trimmed cell spells with this decimal mark, if it spells one. */
export function parseNumber(cell: string, mark: Mark): number | undefined {
  if (mark === '.' && PLAIN.test(cell)) return Number(cell);
  const sign = /^[-−]/.test(cell) ? -1 : 1;
  const unsigned = cell.replace(/^[-−+]/, '');
  const [, whole, fraction = '', exponent = ''] = PATTERNS[mark].exec(unsigned) ?? [];
  if (whole !== undefined) return sign * Number(`0${whole.replace(/\D/g, '')}.${fraction}${exponent}`);
  const word = WORDS.get(unsigned.toLowerCase());
  return word === undefined ? undefined : sign * word;
}
