// Matrices as rows of [real, imaginary] pairs, and plain loops on them. Real dtypes have no imaginary parts.
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';

const random = seeded(3);
const isComplex = (dtype) => dtype.startsWith('complex');

/** How far a result of a dtype may be off, for each row. */
export const roundingOf = (dtype) => (['float32', 'complex64'].includes(dtype) ? 2 ** -20 : 2 ** -49);

const pairOf = (value) => (Array.isArray(value) ? value : [value, 0]);

/** `entry` gives a pair, or a real number. */
export const matrix = (rows, columns, entry) =>
  [...Array(rows).keys()].map((i) => [...Array(columns).keys()].map((j) => pairOf(entry(i, j))));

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
  const [rows, columns] = [a, transposed(b)].map((lines) => lines.map((line) => Float64Array.from(line.flat())));
  return matrix(rows.length, columns.length, (i, j) => {
    const [x, y] = [rows[i], columns[j]];
    let [re, im] = [0, 0];
    for (let k = 0; k < x.length; k += 2) {
      re += x[k] * y[k] - x[k + 1] * y[k + 1];
      im += x[k] * y[k + 1] + x[k + 1] * y[k];
    }
    return [re, im];
  });
}

/** The greatest magnitude of a part, or NaN. */
export const greatest = (a) =>
  Math.max(0, ...a.map((row) => row.reduce((most, [re, im]) => Math.max(most, Math.abs(re), Math.abs(im)), 0)));
export const distance = (a, b) => greatest(mapped(a, ([re, im], i, j) => [re - b[i][j][0], im - b[i][j][1]]));

/** Calls a Function on batches of matrices. Gives each output as such a batch: a vector is a column. */
export function run(name, batches, config, { device, dtype, kernel }) {
  return rt.scope((scope) => {
    const inputs = batches.map((batch) => {
      const parts = isComplex(dtype) ? batch.flat(3) : batch.flat(2).map(([real]) => real);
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
