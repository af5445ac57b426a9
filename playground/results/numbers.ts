import { sizeOf, type DType, type Shape } from 'opyard';
import { listValues } from 'opyard/io';
import type { Result } from '../messages.js';

/** A result of up to this many elements is listed whole. */
const LISTED = 256;

/** Whether a result is listed a part at a time. */
export const isLong = ({ shape }: Result) => sizeOf(shape) > LISTED;

/** A whole number in full, and any other with the fewest digits that read back as the same value. */
export function spellNumber(value: number | bigint, dtype: DType): string {
  if (dtype === 'bool') return String(value !== 0);
  if (Object.is(value, -0)) return '-0';
  const isNarrow = ['float16', 'bfloat16', 'float32', 'complex64'].includes(dtype);
  if (typeof value === 'bigint' || Number.isSafeInteger(value) || !isNarrow) return String(value);
  const shorter = Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  return String(shorter.find((each) => Math.fround(each) === value) ?? value);
}

/** How much of each axis a long result shows at once. */
function windowOf({ length: rank }: Shape): number[] {
  if (rank <= 2) return rank === 1 ? [100] : [10, 6];
  return [...Array<number>(rank - 3).fill(1), 2, 4, 4];
}

/** A result in rows and columns, as NumPy prints it. Of a long one, the part that starts at the index `from`. */
export function listing(result: Result, from: readonly number[] = []): string {
  const counts = isLong(result) ? windowOf(result.shape) : result.shape;
  function shown(length: number, axis: number): (number | string)[] {
    const start = from[axis] ?? 0;
    const end = Math.min(length, start + counts[axis]!);
    const indices = Array.from({ length: end - start }, (_, i) => start + i);
    return [...(start > 0 ? ['…'] : []), ...indices, ...(end < length ? ['…'] : [])];
  }
  return listValues(result.values, result, { shown, spell: spellNumber });
}
