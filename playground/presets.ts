/** Operators to start from, each with the primitive that runs it. */
export const PRESETS: Readonly<Record<string, { primitive: 'Map' | 'Generate'; code: string }>> = {
  Edges: {
    primitive: 'Generate',
    code: `// x is the image, and [i, j] the pixel to compute.
(x, [i, j]) => {
  const down = x.atClamped(i + 1, j) - x.atClamped(i - 1, j);
  const right = x.atClamped(i, j + 1) - x.atClamped(i, j - 1);
  return hypot(down, right);
}`,
  },
  Gamma: {
    primitive: 'Map',
    code: `// x is one pixel, from 0 to 1.
(x) => max(x, 0) ** 0.45`,
  },
  Threshold: { primitive: 'Map', code: '(x) => x > 0.4' },
  'Box blur': {
    primitive: 'Generate',
    code: `(x, [i, j]) => {
  let sum = 0;
  for (let di = -3; di <= 3; di++) {
    for (let dj = -3; dj <= 3; dj++) {
      sum += x.atClamped(i + di, j + dj);
    }
  }
  return sum / 49;
}`,
  },
  Swirl: {
    primitive: 'Generate',
    code: `(x, [i, j]) => {
  const u = i - x.shape[0] / 2;
  const v = j - x.shape[1] / 2;
  const turn = 3 * exp(-4 * hypot(u, v) / x.shape[0]);
  const row = x.shape[0] / 2 + u * cos(turn) - v * sin(turn);
  const column = x.shape[1] / 2 + u * sin(turn) + v * cos(turn);
  return x.at(int32(row), int32(column));
}`,
  },
};
