import { lazily } from '../harness/check.js';
import { input, sizeOf } from '../harness/inputs.js';

const SIZES = {
  cpu: { shape: [16, 64, 56, 56], rows: 2048 },
  gpu: { shape: [256, 64, 56, 56], rows: 32_768 },
  smoke: { shape: [2, 3, 9, 9], rows: 3 },
};

const SUMMARIES = {
  MaxPool: { tfjs: 'maxPool', torch: 'max_pool2d', of: (values) => Math.max(...values) },
  AveragePool: { tfjs: 'avgPool', torch: 'avg_pool2d', of: (values) => values.reduce((a, b) => a + b) / values.length },
};

/** A pool of square windows with a stride of 2. */
export function pool(name, shape, size) {
  const { tfjs, torch, of } = SUMMARIES[name];
  const side = shape[3];
  const pooled = Math.floor((side - size) / 2) + 1;
  const count = shape[0] * shape[1] * pooled ** 2;
  const window = [size, size];
  const strides = [2, 2];
  return {
    inputs: [input(shape)],
    bytes: 4 * (sizeOf(shape) + count),
    tolerance: 1e-6,
    expected: (x) =>
      lazily(count, (i) => {
        const corner =
          Math.floor(i / pooled ** 2) * side ** 2 + 2 * (Math.floor(i / pooled) % pooled) * side + 2 * (i % pooled);
        return of(Array.from({ length: size ** 2 }, (_, k) => x[corner + Math.floor(k / size) * side + (k % size)]));
      }),
    opyard: (rt, x) => rt.call(name, [x], { window, strides }),
    tfjs: {
      before: (tf, x) => [tf.transpose(x, [0, 2, 3, 1])],
      run: (tf, x) => tf[tfjs](x, size, 2, 'valid'),
      after: (tf, y) => tf.transpose(y, [0, 3, 1, 2]),
    },
    onnx: { op: name, attributes: { kernel_shape: window, strides } },
    torch: `torch.nn.functional.${torch}(a, ${size}, 2)`,
  };
}

/** Softmax along rows. */
export function softmax(rows, classes) {
  const sumOf = (x, row) =>
    x.subarray(row * classes, (row + 1) * classes).reduce((sum, value) => sum + Math.exp(value), 0);
  return {
    inputs: [input([rows, classes])],
    bytes: 8 * rows * classes,
    tolerance: 1e-5 / classes,
    expected: (x) => lazily(x.length, (i) => Math.exp(x[i]) / sumOf(x, Math.floor(i / classes))),
    opyard: (rt, x) => rt.call('Softmax', [x]),
    tfjs: (tf, x) => tf.softmax(x),
    onnx: { op: 'Softmax' },
    torch: 'a.softmax(-1)',
  };
}

export default {
  title: 'Pools and Softmax',
  jobs({ scale }) {
    const { shape, rows } = SIZES[scale];
    return [
      { name: 'max-pool-2x2', ...pool('MaxPool', shape, 2) },
      { name: 'max-pool-3x3', ...pool('MaxPool', shape, 3) },
      { name: 'average-pool-2x2', ...pool('AveragePool', shape, 2) },
      { name: 'softmax', ...softmax(rows, 1000) },
    ];
  },
};
