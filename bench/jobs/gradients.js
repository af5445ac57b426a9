// The losses and gradients of layers, each with a plain loop for its expected values.
import { lazily } from '../harness/check.js';
import { input, sizeOf } from '../harness/inputs.js';

const rowOf = (x, row, n) => x.subarray(row * n, (row + 1) * n);
const sumOfExps = (row) => row.reduce((sum, value) => sum + Math.exp(value), 0);
const labelsOf = (rows, n) =>
  input([rows], { dtype: 'int32', data: () => Int32Array.from({ length: rows }, (_, row) => (7 * row) % n) });

/** SoftmaxCrossEntropy of rows of `n` logits. */
export function crossEntropy(rows, n) {
  return {
    inputs: [input([rows, n]), labelsOf(rows, n)],
    tolerance: 1e-5,
    expected: (x, labels) => lazily(rows, (row) => Math.log(sumOfExps(rowOf(x, row, n))) - x[row * n + labels[row]]),
    opyard: (rt, ...args) => rt.call('SoftmaxCrossEntropy', args),
  };
}

/** The gradient of that. */
export function crossEntropyGradient(rows, n) {
  return {
    inputs: [input([rows]), input([rows, n]), labelsOf(rows, n)],
    size: `${rows}x${n}`,
    tolerance: 1e-6,
    expected: (dy, x, labels) =>
      lazily(x.length, (i) => {
        const row = Math.floor(i / n);
        return dy[row] * (Math.exp(x[i]) / sumOfExps(rowOf(x, row, n)) - Number(i % n === labels[row]));
      }),
    opyard: (rt, ...args) => rt.call('SoftmaxCrossEntropyGrad', args),
  };
}

/** The gradient of a pool of square windows with a stride of 2. */
export function poolGradient(name, shape, size) {
  const [side, config] = [shape[3], { window: [size, size], strides: [2, 2] }];
  const pooled = Math.floor((side - size) / 2) + 1;
  const dyShape = [shape[0], shape[1], pooled, pooled];
  const covering = (i) => Array.from({ length: pooled }, (_, w) => w).filter((w) => 2 * w <= i && i < 2 * w + size);
  function slope(dy, x, i) {
    const plane = Math.floor(i / side ** 2);
    let sum = 0;
    for (const row of covering(Math.floor(i / side) % side)) {
      for (const column of covering(i % side)) {
        const corner = (plane * side + 2 * row) * side + 2 * column;
        const pixels = Array.from({ length: size ** 2 }, (_, k) => corner + Math.floor(k / size) * side + (k % size));
        const share = x ? Number(pixels.reduce((a, b) => (x[b] > x[a] ? b : a)) === i) : 1 / size ** 2;
        sum += share * dy[(plane * pooled + row) * pooled + column];
      }
    }
    return sum;
  }
  const isMax = name === 'MaxPool';
  return {
    inputs: isMax ? [input(dyShape), input(shape)] : [input(dyShape)],
    size: shape.join('x'),
    tolerance: 1e-6,
    expected: (dy, x) => lazily(sizeOf(shape), (i) => slope(dy, x, i)),
    opyard: (rt, ...args) => rt.call(`${name}Grad`, args, isMax ? config : { ...config, inputShape: shape }),
  };
}
