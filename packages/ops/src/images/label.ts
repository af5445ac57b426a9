import { OpyardError, defineFunction, sizeOf, z } from '@opyard/core';
import { REAL_DTYPES, imageShape, type Volume } from './image.js';

const MAX_PIXELS = 2 ** 31 - 1;

/** Numbers the connected components of a mask. */
export const Label = defineFunction({
  name: 'Label',
  doc: "Numbers the connected groups of non-zero pixels from 1, in the order of each group's first pixel.",
  inputs: ['mask'],
  outputs: ['labels', 'count'],
  dtypes: REAL_DTYPES,
  config: z.object({
    connectivity: z
      .int()
      .min(1)
      .default(1)
      .describe('Along how many axes two neighbours may differ: 1 joins by faces, and the rank by corners too.'),
  }),
  infer([mask], { connectivity }) {
    const shape = imageShape(mask);
    if (connectivity > shape.length) {
      throw new OpyardError('BAD_CONFIG', `'connectivity' is ${connectivity}, but the mask has ${shape.length} axes.`);
    }
    if (sizeOf(shape) > MAX_PIXELS) throw new OpyardError('LIMIT', `A mask has at most ${MAX_PIXELS} pixels.`);
    return [
      { shape, dtype: 'int32' },
      { shape: [], dtype: 'int32' },
    ];
  },
  examples: [
    { inputs: [[[true, false, true, true]]], outputs: [[[1, 0, 2, 2]], 2] },
    {
      inputs: [
        [
          [1, 0],
          [0, 1],
        ],
      ],
      config: { connectivity: 2 },
      outputs: [
        [
          [1, 0],
          [0, 1],
        ],
        1,
      ],
    },
  ],
});

/** A row that comes before a pixel's own and holds neighbours of it: the one across, and if `wide` the two beside that. */
export interface EarlierRow {
  readonly dz: number;
  readonly dy: number;
  readonly wide: boolean;
}

/** The rows that a pixel is joined to. Looking only backwards finds each pair of neighbours once. */
export function earlierRows([depth]: Volume, connectivity: number): EarlierRow[] {
  const rows = [{ dz: 0, dy: -1 }, ...(depth > 1 ? [0, -1, 1].map((dy) => ({ dz: -1, dy })) : [])];
  return rows.flatMap((row) => {
    const axes = Math.abs(row.dz) + Math.abs(row.dy);
    return axes <= connectivity ? { ...row, wide: axes < connectivity } : [];
  });
}
