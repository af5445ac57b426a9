import type { Draft } from './drafts.js';

/** Operators to start from, at least one for each primitive. */
export const PRESETS: Readonly<Record<string, Draft>> = {
  Edges: {
    primitive: 'Generate',
    layout: 'rgb',
    code: `// x is the image; [i, j, c] is the row, column and colour to compute.
(x, [i, j, c]) => {
  const down = x.atClamped(i + 1, j, c) - x.atClamped(i - 1, j, c);
  const right = x.atClamped(i, j + 1, c) - x.atClamped(i, j - 1, c);
  return min(2 * hypot(down, right), 1);
}`,
  },
  Gamma: {
    primitive: 'Map',
    layout: 'rgb',
    code: `// x is one colour of one pixel, from 0 to 1.
(x) => max(x, 0) ** 0.45`,
  },
  Threshold: { primitive: 'Map', layout: 'grey', code: '(x) => x > 0.4' },
  'Soft threshold, with its gradient': {
    primitive: 'Map',
    layout: 'grey',
    gradient: 'on',
    config: '{ constants: { level: 0.4, steepness: 12 } }',
    code: `// opyard derives the gradient from this code.
(x) => 1 / (1 + exp(steepness * (level - x)))`,
  },
  'Box blur': {
    primitive: 'Generate',
    layout: 'rgb',
    code: `(x, [i, j, c]) => {
  let sum = 0;
  for (let di = -3; di <= 3; di++) {
    for (let dj = -3; dj <= 3; dj++) {
      sum += x.atClamped(i + di, j + dj, c);
    }
  }
  return sum / 49;
}`,
  },
  Swirl: {
    primitive: 'Generate',
    layout: 'rgba',
    code: `// What is read outside the image is 0, and so is transparent.
(x, [i, j, c]) => {
  const u = i - x.shape[0] / 2;
  const v = j - x.shape[1] / 2;
  const turn = 3 * exp(-4 * hypot(u, v) / x.shape[0]);
  const row = x.shape[0] / 2 + u * cos(turn) - v * sin(turn);
  const column = x.shape[1] / 2 + u * sin(turn) + v * cos(turn);
  return x.at(int32(row), int32(column), c);
}`,
  },
  'Brightest colour': {
    primitive: 'Reduce',
    layout: 'rgb',
    config: '{ axis: 2, commutative: true }',
    code: `// Axis 2 holds a pixel's colours. Try axis 0 in the config.
(a, b) => max(a, b)`,
  },
  Streaks: {
    primitive: 'Scan',
    layout: 'rgb',
    config: '{ axis: 1 }',
    code: `// Each pixel becomes the brightest so far in its row.
(a, b) => max(a, b)`,
  },
  'Stretch each row': {
    primitive: 'Vectorize',
    layout: 'grey',
    config: "{ signature: '(n)->(n)' }",
    code: `// x is a whole row.
(x) => {
  const above = x - x.min();
  return above / max(above.max(), 1e-6);
}`,
  },
  Mosaic: {
    primitive: 'Tiles',
    layout: 'grey',
    config: '{ tile: [16, 16] }',
    code: `// [i, j] is the corner of a block, which may reach past the image.
(x, [i, j]) => {
  const block = x.tile([i, j], [16, 16]);
  const pixels = min(16, x.shape[0] - i) * min(16, x.shape[1] - j);
  return full([16, 16], block.sum() / pixels);
}`,
  },
  Histogram: {
    primitive: 'Accumulate',
    layout: 'grey',
    config: '{ shape: [64] }',
    code: `// Each pixel adds 1 to the bin of its level.
(x) => ({ at: min(int32(x * 64), 63), value: 1 })`,
  },
};
