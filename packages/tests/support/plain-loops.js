// What kernels are compared with, in loops too plain to share their mistakes.
import { sizeOf } from 'opyard';

/** The place of each element, in row-major order, given strides and the place of the first. */
export function placesOf({ shape, strides, offset = 0 }) {
  let places = Int32Array.of(offset);
  shape.forEach((length, axis) => {
    const next = new Int32Array(places.length * length);
    for (let i = 0; i < next.length; i++) next[i] = places[Math.floor(i / length)] + (i % length) * strides[axis];
    places = next;
  });
  return places;
}

/** A plain loop over an axis, or over everything: each prefix, and each total. */
export function fold(values, shape, axis, combine) {
  const [length, inner] = axis === undefined ? [values.length, 1] : [shape[axis], sizeOf(shape.slice(axis + 1))];
  const prefixes = values.slice();
  const totals = values.slice(0, values.length / length);
  for (let line = 0; line < totals.length; line++) {
    let at = Math.floor(line / inner) * length * inner + (line % inner);
    for (let i = 1; i < length; i++, at += inner) prefixes[at + inner] = combine(prefixes[at], values[at + inner]);
    totals[line] = prefixes[at];
  }
  return { prefixes, totals };
}

/** The product of two stacks of matrices. A step of 0 repeats a factor's one matrix. */
export function product(a, b, [batch, m, k, n], [aStep, bStep] = [1, 1]) {
  const c = new Float64Array(batch * m * n);
  for (let z = 0; z < batch; z++)
    for (let i = 0; i < m; i++)
      for (let l = 0; l < k; l++)
        for (let j = 0; j < n; j++)
          c[(z * m + i) * n + j] += a[(z * aStep * m + i) * k + l] * b[(z * bStep * k + l) * n + j];
  return c;
}

/** Conv and both gradients by plain loops, which visit each product of a pixel and a tap. */
export function convolve(
  { x, w, dy },
  [N, C, H, W],
  [M, G, KH, KW],
  [, , OH, OW],
  { strides, paddings, dilations, groups },
) {
  const [y, dx, dw] = [dy, x, w].map(({ length }) => new Float64Array(length));
  for (let out = 0; out < y.length; out++) {
    const [n, m, r, c] = [
      [M * OH * OW, N],
      [OH * OW, M],
      [OW, OH],
      [1, OW],
    ].map(([unit, size]) => Math.floor(out / unit) % size);
    for (let k = 0, tap = m * G * KH * KW; k < G; k++) {
      for (let i = 0; i < KH; i++) {
        for (let j = 0; j < KW; j++, tap++) {
          const [row, column] = [
            r * strides[0] + i * dilations[0] - paddings[0],
            c * strides[1] + j * dilations[1] - paddings[1],
          ];
          if (row < 0 || row >= H || column < 0 || column >= W) continue;
          const pixel = ((n * C + Math.floor(m / (M / groups)) * G + k) * H + row) * W + column;
          y[out] += x[pixel] * w[tap];
          dx[pixel] += dy[out] * w[tap];
          dw[tap] += dy[out] * x[pixel];
        }
      }
    }
  }
  return { y, dx, dw };
}

/** Attention by its formula, a query at a time. `added(head, i, j)` is what the mask adds to a score. */
export function attend(q, k, v, { causal, length = k.shape.at(-2), added = () => 0 }) {
  const [[heads, n, d], [keyHeads, m], e] = [q.shape.slice(-3), k.shape.slice(-3), v.shape.at(-1)];
  return Array.from({ length: q.data.length / d }, (_, row) => {
    const [head, i] = [Math.floor(row / n), row % n];
    const first = (Math.floor(head / (heads / keyHeads)) * m) % (k.data.length / d);
    const weights = Array.from({ length: Math.max(0, causal ? i + 1 + length - n : length) }, (__, j) => {
      let score = 0;
      for (let c = 0; c < d; c++) score += q.data[row * d + c] * k.data[(first + j) * d + c];
      return Math.exp(score / Math.sqrt(d) + added(head, i, j));
    });
    const total = weights.reduce((a, b) => a + b, 0) || 1;
    return Array.from(
      { length: e },
      (__, c) => weights.reduce((sum, w, j) => sum + w * v.data[(first + j) * e + c], 0) / total,
    );
  }).flat();
}
