// Matrices as rows of [real, imaginary] pairs, and plain loops on them. Real dtypes have no imaginary parts.
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';

const random = seeded(3);
const isComplex = (dtype) => dtype.startsWith('complex');

/** How far a result of a dtype may be off, for each row. */
export const roundingOf = (dtype) => (['float32', 'complex64'].includes(dtype) ? 2 ** -20 : 2 ** -49);

/** `entry` gives a pair, or a real number. */
export const matrix = (rows, columns, entry) =>
  Array.from({ length: rows }, (_, i) =>
    Array.from({ length: columns }, (_, j) => [entry(i, j), 0].flat().slice(0, 2)),
  );

export const mapped = (a, change) => matrix(a.length, a[0].length, (i, j) => change(a[i][j], i, j));

function filled(rows, columns, dtype, part) {
  return matrix(rows, columns, () => [part(), isComplex(dtype) ? part() : 0]);
}

/** Random entries, which every dtype holds exactly. */
export const noise = (rows, columns, dtype) => filled(rows, columns, dtype, () => Math.fround(random() * 2 - 1));
export const digits = (rows, columns, dtype) => filled(rows, columns, dtype, () => random.int(-9, 9));

export const identity = (size) => matrix(size, size, (i, j) => Number(i === j));
export const transposed = (a) => matrix(a[0].length, a.length, (i, j) => a[j][i]);
export const adjoint = (a) => mapped(transposed(a), ([re, im]) => [re, -im]);
export const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];

export function product(a, b) {
  return matrix(a.length, b[0].length, (i, j) => {
    const sum = [0, 0];
    for (let k = 0; k < b.length; k++) {
      const term = times(a[i][k], b[k][j]);
      sum[0] += term[0];
      sum[1] += term[1];
    }
    return sum;
  });
}

/** The greatest magnitude of a part, or NaN. */
export const greatest = (a) => a.flat(2).reduce((most, part) => Math.max(most, Math.abs(part)), 0);
export const distance = (a, b) => greatest(mapped(a, ([re, im], i, j) => [re - b[i][j][0], im - b[i][j][1]]));

/** Calls a Function on batches of matrices. Gives each output as such a batch: a vector is a column. */
export function run(name, batches, config, { device, dtype, kernel }) {
  return rt.scope((scope) => {
    const inputs = batches.map((batch) => {
      const parts = batch.flat(2).flatMap((entry) => entry.slice(0, isComplex(dtype) ? 2 : 1));
      const shape = [batch.length, batch[0].length, batch[0][0].length];
      return scope.tensor(Float64Array.from(parts), { shape, dtype, device });
    });
    const outputs = scope.call(name, inputs, config, { kernel }).map(async (y) => {
      const [[count, rows = 1, columns = 1], parts] = [y.shape, await y.read()];
      const entry = (at) => (isComplex(y.dtype) ? [parts[2 * at], parts[2 * at + 1]] : parts[at]);
      return Array.from({ length: count }, (_, z) =>
        matrix(rows, columns, (i, j) => entry((z * rows + i) * columns + j)),
      );
    });
    return Promise.all(outputs);
  });
}
