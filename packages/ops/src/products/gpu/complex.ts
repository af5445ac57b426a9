import { kernel, resultType, type Tensor } from '@opyard/core';
import { MatMul, asMatrices } from '../matmul.js';
import { suitsTiles } from './matmul.js';

/** A complex tensor's interleaved parts, as a real matrix with twice the columns. */
const realMatrix = (x: Tensor) => x.view({ dtype: 'float32', shape: [...x.shape.slice(0, -1), 2 * x.shape.at(-1)!] });

/** A complex product as one real one: each row of b is followed by i times itself, for the imaginary parts of a. */
export const complexMatMul = kernel(MatMul, 'gpu', {
  name: 'wgsl-complex',
  handles: { wholeOutput: true },
  accepts: (inputs, config) =>
    resultType(...inputs) === 'complex64' ? suitsTiles(inputs, config) : 'it is for complex64',
  calc(inputs, outputs, { config, call, calc, empty }) {
    const y = outputs.at(0).tensor;
    const [left, right] = asMatrices(inputs.at(0).tensor, inputs.at(1).tensor, y, config);
    const [a, b] = [left, right].map((x) => {
      // Batches that only repeat stay a broadcast.
      const distinct = x.slice(...x.strides.slice(0, -2).map((stride) => (stride === 0 ? ([0, 1] as const) : null)));
      return distinct.dtype === y.dtype && distinct.layout.contiguous
        ? distinct
        : call('Cast', [distinct], { dtype: y.dtype })[0];
    }) as [Tensor, Tensor];
    const [rows, n] = [b.size / b.shape.at(-1)!, b.shape.at(-1)!];
    const parts = realMatrix(b).reshape([rows, n, 2]);
    const expanded = empty([rows, 2, n, 2], 'float32');
    calc('Copy', [parts], [expanded.slice(null, 0)]);
    calc('Negative', [parts.slice(null, null, 1)], [expanded.slice(null, 1, null, 0)]);
    calc('Copy', [parts.slice(null, null, 0)], [expanded.slice(null, 1, null, 1)]);
    calc(MatMul, [realMatrix(a), expanded.reshape([...b.shape.slice(0, -2), -1, 2 * n])], [realMatrix(y)]);
  },
});
