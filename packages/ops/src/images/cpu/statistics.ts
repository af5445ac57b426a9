import { OpyardError, kernel } from '@opyard/core';
import { Cast } from '../../elementwise/functions.js';
import { namingStrays } from '../../strays.js';
import { asVolume, inDType, type Volume } from '../image.js';
import { LabelStatistics } from '../functions.js';
import { STRAY_LABEL, labelsAsInt32, labelsUpTo } from '../statistics.js';
import { arrayOf } from '../../cpu-tensors.js';

/** The columns of the table of totals. The coordinates' sums are last. */
const [AREA, SUM, MIN, MAX, PLACE, COLUMNS] = [0, 1, 2, 3, 4, 7];

/** Adds each run of equal labels to its row of the table, in raster order: the same sums on every run. */
function total(
  labels: Int32Array,
  image: Float32Array | Float64Array,
  [depth, height, width]: Volume,
  table: Float64Array,
) {
  for (let row = 0, i = 0; row < depth * height; row++) {
    const [z, y, start, end] = [Math.floor(row / height), row % height, i, i + width];
    while (i < end) {
      const [label, first] = [labels[i]!, i];
      if (label === 0) {
        i++;
        continue;
      }
      const at = (label - 1) * COLUMNS;
      if (at < 0 || at >= table.length) throw new OpyardError('OUT_OF_RANGE', STRAY_LABEL);
      let sum = 0;
      let min = table[at + AREA] ? table[at + MIN]! : Infinity;
      let max = table[at + AREA] ? table[at + MAX]! : -Infinity;
      for (; i < end && labels[i] === label; i++) {
        sum += image[i]!;
        min = Math.min(min, image[i]!);
        max = Math.max(max, image[i]!);
      }
      const area = i - first;
      table[at + AREA]! += area;
      table[at + SUM]! += sum;
      table[at + MIN] = min;
      table[at + MAX] = max;
      table[at + PLACE]! += z * area;
      table[at + PLACE + 1]! += y * area;
      table[at + PLACE + 2]! += (first - start + (area - 1) / 2) * area;
    }
  }
}

/** LabelStatistics in one read of the pixels, in float64. */
export const statisticsKernel = kernel(LabelStatistics, 'cpu', {
  name: 'one-pass',
  handles: { wholeOutput: true },
  accepts: ([, image]) => !image.dtype.endsWith('int64') || `float64 does not hold every ${image.dtype}`,
  calc(inputs, outputs, context) {
    const {
      config: { count },
      call,
      calc,
      empty,
    } = context;
    const { shape, dtype, tensor } = inputs.at(1);
    // Two kinds of array keep the loop's loads direct.
    const image = inDType(tensor, ['float64', 'int32', 'uint32'].includes(dtype) ? 'float64' : 'float32', call);
    const table = empty([count, COLUMNS], 'float64');
    const totals = arrayOf<Float64Array>(table);
    const labels = inputs.at(0).tensor;
    namingStrays(labels, labelsUpTo(count), context, () =>
      total(arrayOf(labelsAsInt32(labels, call)), arrayOf(image), asVolume(shape), totals),
    );
    for (let at = 0; at < totals.length; at += COLUMNS) {
      for (const column of [SUM, PLACE, PLACE + 1, PLACE + 2]) totals[at + column]! /= totals[at + AREA]!;
    }
    const columns = [AREA, SUM, MIN, MAX, [COLUMNS - shape.length, COLUMNS] as const];
    outputs.all.forEach((output, i) => calc(Cast, [table.slice(null, columns[i]!)], [output], { dtype: output.dtype }));
  },
});
