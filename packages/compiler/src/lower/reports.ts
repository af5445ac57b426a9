// The numbers that a `print` or a failed `check` shows, on their way from a device to text.
import { HOLE } from '../check/reports.js';
import { partsOf, type DType } from '../dtype/table.js';
import type { Builder } from '../ir/builder.js';
import type { Term } from '../ir/ir.js';
import type { Parts } from './conversion.js';
import { machineOf } from './representation.js';

/** One line that code may report: a text with a hole for each number. */
export interface Report {
  readonly kind: 'print' | 'check';
  readonly text: string;
  readonly dtypes: readonly DType[];
}

/** The most lines that one launch prints, and the most words that the numbers of one take. */
export const MAX_PRINTED = 32;
export const REPORT_WORDS = 16;

/** Numbers as uint32 words. */
export function wordsOf(b: Builder, values: readonly Parts[]): Term[] {
  return values.flat().flatMap((term) => {
    if (!term.type.endsWith('64')) return term.type === 'bool' ? b.convert(term, 'uint32') : b.bitcast(term, 'uint32');
    const bits = b.bitcast(term, 'uint64');
    return [bits, b.op('shr', bits, 32)].map((half) => b.convert(half, 'uint32'));
  });
}

/** The fewest digits that give a float32 back. */
function shortest(value: number): number {
  const digits = [1, 2, 3, 4, 5, 6, 7, 8].find((count) => Math.fround(Number(value.toPrecision(count))) === value);
  return Number(value.toPrecision(digits ?? 9));
}

/** A report's line, from the words that a device has kept for it. */
export function reportText({ text, dtypes }: Report, words: ArrayLike<number>): string {
  const view = new DataView(Uint32Array.from(words).buffer);
  const readers = {
    bool: (at: number) => view.getUint32(at, true) !== 0,
    int32: (at: number) => view.getInt32(at, true),
    uint32: (at: number) => view.getUint32(at, true),
    int64: (at: number) => view.getBigInt64(at, true),
    uint64: (at: number) => view.getBigUint64(at, true),
    float32: (at: number) => shortest(view.getFloat32(at, true)),
    float64: (at: number) => view.getFloat64(at, true),
  };
  let next = 0;
  const texts = dtypes.map((dtype) => {
    const bytes = machineOf(dtype).endsWith('64') ? 8 : 4;
    const parts = Array.from({ length: partsOf(dtype) }, () =>
      String(readers[machineOf(dtype)]((next += bytes) - bytes)),
    );
    return parts.length > 1 ? `complex(${parts.join(', ')})` : parts[0]!;
  });
  return text.replaceAll(HOLE, () => texts.shift()!);
}

/** Shows the lines of one launch. A device may compute an element more than once, so equal lines count as one. */
export function showPrinted(lines: readonly string[], total: number): void {
  for (const line of new Set(lines)) console.log(line);
  if (total > lines.length) console.log(`... and more: a launch prints at most ${MAX_PRINTED} lines.`);
}
