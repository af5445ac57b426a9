// Takes over a built-in for the calls that it accepts, and reports to a service of the application.
import { definePlugin, kernel } from 'opyard';

/** What the application binds its counter to, in the container that it gives `createRuntime` as `parent`. */
export const METRICS = Symbol.for('example/metrics');

const isSmall = ({ shape, dtype }) => dtype === 'float64' && shape.length === 2 && shape.every((length) => length <= 4);

const smallProduct = kernel('MatMul', 'cpu', {
  name: 'small-product',
  priority: 10,
  accepts: ([a, b], { transposeA, transposeB }) =>
    (isSmall(a) && isSmall(b) && !transposeA && !transposeB) || 'it is for float64 matrices of up to 4 by 4',
  calc(inputs, outputs, { service }) {
    service(METRICS).count('small products');
    const [a, b, y] = [...inputs, ...outputs].map((arg) => arg.array('cpu'));
    const [[rows, inner], [, columns]] = [inputs.at(0).shape, inputs.at(1).shape];
    for (let i = 0; i < rows; i++) {
      for (let k = 0; k < inner; k++) {
        for (let j = 0; j < columns; j++) y[i * columns + j] += a[i * inner + k] * b[k * columns + j];
      }
    }
  },
});

export default definePlugin({ name: 'small-products', kernels: [smallProduct] });
