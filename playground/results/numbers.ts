import type { DType, Shape } from 'opyard';
import { isComplex } from '../levels.js';
import type { Result } from '../messages.js';

/** A result of up to this many elements is listed whole. */
const LISTED = 256;

/** The number of elements in a shape. */
export const sizeOf = (shape: Shape) => shape.reduce((size, length) => size * length, 1);

/** Whether a result is listed a part at a time. */
export const isLong = ({ shape }: Result) => sizeOf(shape) > LISTED;

/** A whole number in full, and any other with the fewest digits that read back as the same value. */
export function spellNumber(value: number | bigint, dtype: DType): string {
  if (dtype === 'bool') return String(value !== 0);
  if (Object.is(value, -0)) return '-0';
  const isNarrow = ['float16', 'float32', 'complex64'].includes(dtype);
  if (typeof value === 'bigint' || Number.isSafeInteger(value) || !isNarrow) return String(value);
  const shorter = Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  return String(shorter.find((each) => Math.fround(each) === value) ?? value);
}

function spellElement(result: Result, at: number): string {
  const part = (i: number) => spellNumber(result.values[i]!, result.dtype);
  return isComplex(result) ? `${part(2 * at)}${part(2 * at + 1).replace(/^(?!-)/, '+')}j` : part(at);
}

/** How much of each axis a long result shows at once. */
function windowOf({ length: rank }: Shape): number[] {
  if (rank <= 2) return rank === 1 ? [100] : [10, 6];
  return [...Array<number>(rank - 3).fill(1), 2, 4, 4];
}

/** A result in rows and columns, as NumPy prints it. Of a long one, the part that starts at the index `from`. */
export function listing(result: Result, from: readonly number[] = []): string {
  const { shape } = result;
  if (sizeOf(shape) === 0) return '[]';
  const counts = isLong(result) ? windowOf(shape) : shape;
  let width = 0;
  function block(axis: number, at: number): string {
    if (axis === shape.length) {
      const text = spellElement(result, at);
      width = Math.max(width, text.length);
      return shape.length > 1 ? text.padStart(width) : text;
    }
    const [start, length] = [from[axis] ?? 0, shape[axis]!];
    const end = Math.min(length, start + counts[axis]!);
    const items = Array.from({ length: end - start }, (_, i) => block(axis + 1, at * length + start + i));
    const below = shape.length - 1 - axis;
    const separator = below ? `,${'\n'.repeat(Math.min(below, 2))}${' '.repeat(axis + 1)}` : ', ';
    return `[${[...(start > 0 ? ['…'] : []), ...items, ...(end < length ? ['…'] : [])].join(separator)}]`;
  }
  // The first pass finds the width of the columns.
  block(0, 0);
  return block(0, 0);
}
