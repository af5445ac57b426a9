// The totals of the labels in one box. A box has few of all the labels, so its row is written only as far as it is used.
import { OpyardError, bytesOfArray, storageArrayOf, type DType, type Runtime, type Tensor } from '@opyard/core';
import type { ZarrArray, ZarrDraft } from '@opyard/io';
import { bytesIn } from './store.js';
import type { Write } from './task.js';

/** The columns of a region's totals. The sums of its three coordinates are last. */
export const [LABEL, AREA, SUM, MIN, MAX, PLACE, COLUMNS] = [0, 1, 2, 3, 4, 5, 8];

/** The dtype that the columns MIN and MAX hold the bits of. */
export const extremeDType = (image: DType): DType => (image.endsWith('int64') ? image : 'float64');

/** Both kinds of element compare alike, so code for numbers serves bigints. */
type Numbers = Float64Array;

const viewOf = (dtype: DType, { buffer, byteOffset }: ArrayBufferView, length: number) =>
  new (storageArrayOf(dtype) as Float64ArrayConstructor)(buffer, byteOffset, length);

/** A table of totals, as the values of its columns MIN and MAX. */
export const extremesIn = (table: Float64Array, image: DType): Numbers =>
  viewOf(extremeDType(image), table, table.length);

/** Takes values into the extremes of the region at `at`, before its area is raised. A NaN wins. */
export function widen(table: Float64Array, extremes: Numbers, at: number, low: number, high: number): void {
  const isFirst = table[at + AREA] === 0;
  const [least, greatest] = [extremes[at + MIN]!, extremes[at + MAX]!];
  const exact = typeof low === 'bigint';
  extremes[at + MIN] = isFirst ? low : exact ? (low < least ? low : least) : Math.min(low, least);
  extremes[at + MAX] = isFirst ? high : exact ? (high > greatest ? high : greatest) : Math.max(high, greatest);
}

/** A table whose first line holds the number of lines after it, each with the totals of one label. */
function totalsOf(rt: Runtime, labelled: Tensor, image: Tensor, { corner, count }: Write & { kind: 'regions' }) {
  const [labels, pixels] = [labelled, image].map((x) => viewOf(x.dtype, bytesIn(rt, x), x.size)) as [Numbers, Numbers];
  const [depth, height, width] = [1, 1, ...image.shape].slice(-3) as [number, number, number];
  const [front, top, left] = [0, 0, ...corner].slice(-3) as [number, number, number];
  const table = new Float64Array((Math.min(count, image.size) + 1) * COLUMNS);
  const extremes = extremesIn(table, image.dtype);
  const lines = new Int32Array(count + 1);
  for (let row = 0, i = 0; row < depth * height; row++) {
    for (const [start, end] = [i, i + width]; i < end;) {
      const label = labels[i]!;
      if (label === 0) {
        i++;
        continue;
      }
      if (label < 0 || label > count) {
        const reason = `A label is negative, or above 'count', which is ${count}.`;
        throw new OpyardError('OUT_OF_RANGE', reason, { call: 'LabelStatistics' });
      }
      const at = (lines[label] ||= ++table[0]!) * COLUMNS;
      table[at + LABEL] = label;
      const first = i;
      let sum = 0;
      for (; i < end && labels[i] === label; i++) sum += Number(pixels[i]);
      for (let k = first; k < i; k++) {
        const value = pixels[k]!;
        if (table[at + AREA] === 0 || !(value > extremes[at + MIN]! && value < extremes[at + MAX]!))
          widen(table, extremes, at, value, value);
        table[at + AREA]!++;
      }
      const run = i - first;
      table[at + SUM]! += sum;
      table[at + PLACE]! += run * (front + Math.floor(row / height));
      table[at + PLACE + 1]! += run * (top + (row % height));
      table[at + PLACE + 2]! += run * (left + first - start + (run - 1) / 2);
    }
  }
  return table.subarray(0, (table[0]! + 1) * COLUMNS);
}

/** Writes the start of a row of a matrix. The first chunk goes last, so that it vouches for the others. */
export async function writeRow(draft: ZarrDraft, row: number, values: Float64Array | Int32Array): Promise<void> {
  const [length, chunk, size] = [draft.shape[1]!, draft.chunks[1]!, values.BYTES_PER_ELEMENT];
  for (let index = Math.ceil(values.length / chunk) - 1; index >= 0; index--) {
    const bytes = new Uint8Array(Math.min(chunk, length - index * chunk) * size);
    bytes.set(bytesOfArray(values.subarray(index * chunk, (index + 1) * chunk)));
    await draft.writeChunk([row, index], bytes);
  }
}

/** Works out a box's totals, and writes them. */
export const writeRegions = (
  rt: Runtime,
  draft: ZarrDraft,
  write: Write & { kind: 'regions' },
  labels: Tensor,
  image: Tensor,
): Promise<void> => writeRow(draft, write.row, totalsOf(rt, labels, image, write));

/** The totals that {@link writeRegions} wrote, without their first line. */
export async function readRegions(array: ZarrArray, row: number): Promise<Float64Array> {
  const read = async (start: number, length: number) => {
    const values = new Float64Array(length);
    if (length > 0) await array.read([row, start], [1, length], bytesOfArray(values));
    return values;
  };
  const [lines] = await read(0, 1);
  return read(COLUMNS, lines! * COLUMNS);
}
