/** The height and width of a sample. */
export const SIDE = 512;

/** The samples, as kernel code from an index to a level between 0 and 1. */
export const SAMPLES: Readonly<Record<string, { channels: number; code: string }>> = {
  Cells: {
    channels: 3,
    code: `([i, j, c]) => {
      // One cell lies in each square of a grid, so a pixel need not look at the others.
      const row = i >> 6, column = j >> 6, k = 8 * row + column;
      const distance = hypot((i & 63) - 32 - 9 * sin(7 * k), (j & 63) - 32 - 9 * cos(11 * k));
      const cell = (0.5 + 0.3 * sin(5 * k + 2.1 * c)) / (1 + exp(distance - 13 - 5 * sin(3 * k)));
      return 0.04 + 0.1 * j / ${SIDE} + 0.05 * uniform(0, ${SIDE} * i + j) + cell;
    }`,
  },
  Rings: { channels: 3, code: '([i, j, c]) => 0.5 + 0.5 * cos(((i - 200) ** 2 + (j - 220) ** 2) / (900 + 30 * c))' },
  Checks: {
    channels: 1,
    code: `([i, j]) => (floorDivide(i, 64) + floorDivide(j, 64)) % 2 === 0 ? i / ${SIDE} : 1 - j / ${2 * SIDE}`,
  },
};
