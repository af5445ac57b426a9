// The layers as plain loops over { shape, data }, written from their definitions.
import { placeOf, sizeOf } from '../images/reference.js';

const range = (length) => Array.from({ length }, (_, i) => i);
const sum = (length, term) => range(length).reduce((total, i) => total + term(i), 0);

/** An array whose elements are `element(...index)`. */
export function generate(shape, element) {
  return { shape, data: range(sizeOf(shape)).map((flat) => element(...placeOf(flat, shape))) };
}

/** The element at an index, or undefined outside the array. */
function at({ shape, data }, ...index) {
  if (index.some((i, axis) => i < 0 || i >= shape[axis])) return undefined;
  return data[index.reduce((flat, i, axis) => flat * shape[axis] + i, 0)];
}

/** How many windows fit down and across. */
function counts(x, window, strides, [top, left, bottom = top, right = left], round = Math.floor) {
  const room = [top + x.shape[2] + bottom, left + x.shape[3] + right];
  return room.map((length, axis) => 1 + round((length - window[axis]) / strides[axis]));
}

const pool =
  (combine) =>
  ([x], { window, strides = window, paddings = [0, 0] }) =>
    generate([...x.shape.slice(0, 2), ...counts(x, window, strides, paddings)], (n, c, row, column) => {
      const { data } = generate(window, (i, j) =>
        at(x, n, c, row * strides[0] + i - paddings[0], column * strides[1] + j - paddings[1]),
      );
      return combine(data.filter((value) => value !== undefined));
    });

/** The first row of the sequence that holds a row, and its length. */
function sequenceOf({ data }, row) {
  const next = data.findIndex((offset) => offset > row);
  return [data[next - 1], data[next] - data[next - 1]];
}

/** The first output of each layer, from its inputs and config. */
export const LAYERS = {
  Conv([x, w], { strides = [1, 1], paddings = [0, 0], dilations = [1, 1], groups = 1 }) {
    const [filters, channels, ...taps] = w.shape;
    const span = taps.map((length, axis) => (length - 1) * dilations[axis] + 1);
    return generate([x.shape[0], filters, ...counts(x, span, strides, paddings)], (n, m, row, column) => {
      const first = Math.floor(m / (filters / groups)) * channels;
      const [top, left] = [row * strides[0] - paddings[0], column * strides[1] - paddings[1]];
      const term = (c, i, j) =>
        at(w, m, c, i, j) * (at(x, n, first + c, top + i * dilations[0], left + j * dilations[1]) ?? 0);
      return sum(channels, (c) => sum(taps[0], (i) => sum(taps[1], (j) => term(c, i, j))));
    });
  },
  MaxPool: pool((values) => Math.max(...values)),
  AveragePool: pool((values) => values.reduce((a, b) => a + b) / values.length),
  Relu: ([x]) => ({ ...x, data: x.data.map((value) => Math.max(value, 0)) }),
  Sigmoid: ([x]) => ({ ...x, data: x.data.map((value) => 1 / (1 + Math.exp(-value))) }),
  Softmax: ([x], { axis = -1 }) =>
    generate(
      x.shape,
      (...index) => Math.exp(at(x, ...index)) / sum(x.shape.at(axis), (k) => Math.exp(at(x, ...index.with(axis, k)))),
    ),
  SoftmaxCrossEntropy: ([x, labels]) =>
    generate(
      labels.shape,
      (...row) => Math.log(sum(x.shape.at(-1), (k) => Math.exp(at(x, ...row, k)))) - at(x, ...row, at(labels, ...row)),
    ),
  CrossMapNormal: ([x], { size, scale, pow }) =>
    generate(x.shape, (n, c, ...pixel) => {
      const squares = sum(size, (k) => (at(x, n, c - Math.floor((size - 1) / 2) + k, ...pixel) ?? 0) ** 2);
      return at(x, n, c, ...pixel) * (1 + scale * squares) ** -pow;
    }),
  CosSim: ([x, y], { scale = 1 }) =>
    generate([x.shape[0], 1], (row) => {
      const dot = (a, b) => sum(x.shape[1], (k) => at(a, row % a.shape[0], k) * at(b, row % b.shape[0], k));
      return (scale * dot(x, y)) / Math.sqrt(dot(x, x) * dot(y, y));
    }),
  ContextProjection([x, offsets, w], { contextLength, contextStart, beginPad = Math.max(0, -contextStart) }) {
    const [rows, width] = x.shape;
    const { data } = generate([rows, contextLength, width], (row, j, i) => {
      const [start, length] = sequenceOf(offsets, row);
      const p = row - start + contextStart + j;
      if (p >= 0 && p < length) return at(x, start + p, i);
      return w ? at(w, p < 0 ? row - start + j : beginPad + p - length, i) : 0;
    });
    return { shape: [rows, contextLength * width], data };
  },
  RowConv: ([x, offsets, w]) =>
    generate(x.shape, (row, i) => {
      const [start, length] = sequenceOf(offsets, row);
      return sum(Math.min(w.shape[0], start + length - row), (j) => at(w, j, i) * at(x, row + j, i));
    }),
  BlockExpand([x], { blocks, strides = [1, 1], paddings = [0, 0] }) {
    const [batch, channels] = x.shape;
    const places = counts(x, blocks, strides, paddings, Math.ceil);
    const { data } = generate(
      [batch, ...places, channels, ...blocks],
      (n, row, column, c, i, j) =>
        at(x, n, c, row * strides[0] + i - paddings[0], column * strides[1] + j - paddings[1]) ?? 0,
    );
    return { shape: [batch, sizeOf(places), channels * sizeOf(blocks)], data };
  },
  ScaleSubRegion: ([x, boxes], { value }) =>
    generate(x.shape, (n, ...index) => {
      const inside = index.every((i, axis) => i + 1 >= at(boxes, n, 2 * axis) && i + 1 <= at(boxes, n, 2 * axis + 1));
      return at(x, n, ...index) * (inside ? value : 1);
    }),
};

/** The gradient of `sum(dy * layer(inputs))` with respect to one input, by central differences. */
export function slopes(layer, inputs, config, dy, which) {
  const { shape, data } = inputs[which];
  const step = 1e-6;
  const moved = (k, by) => layer(inputs.with(which, { shape, data: data.with(k, data[k] + by) }), config).data;
  const slope = (k) => {
    const [up, down] = [moved(k, step), moved(k, -step)];
    return sum(up.length, (i) => dy.data[i] * (up[i] - down[i])) / (2 * step);
  };
  return { shape, data: range(data.length).map(slope) };
}
