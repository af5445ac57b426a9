import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

/** Small whole numbers, so that sums and products are exact in any order. */
export function wholeNumbers(count, seed, low = -4, high = 4) {
  const random = seeded(seed);
  return Float32Array.from({ length: count }, () => random.int(low, high));
}

/** A GPU tensor of such numbers, and its data. */
export function sample(shape, seed, dtype = 'float32') {
  const data = wholeNumbers(sizeOf(shape), seed, dtype.startsWith('u') ? 0 : -4);
  return [rt.tensor(data, { shape, dtype, device: 'gpu' }), data];
}

/** Asserts that a tensor holds these numbers, naming the first that differs. The sign of zero does not count. */
export async function holds(t, tensor, expected, label = '') {
  const actual = await tensor.read();
  t.is(actual.length, expected.length, label);
  const at = actual.findIndex((value, i) => Number(value) !== Number(expected[i]));
  t.is(at, -1, `${label}: [${at}] is ${actual[at]}, not ${expected[at]}`);
}

/** Calls `visit` with each index of a shape, in row-major order. */
export function eachIndex(shape, visit) {
  const index = shape.map(() => 0);
  for (let flat = 0, size = sizeOf(shape); flat < size; flat++) {
    visit(index, flat);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) index[axis] = 0;
  }
}

/** The elements of a view, worked out from its strides and the data of its storage. */
export function elementsOf({ shape, strides, offset }, data) {
  const values = new Float64Array(sizeOf(shape));
  eachIndex(
    shape,
    (index, flat) => (values[flat] = data[index.reduce((at, i, axis) => at + i * strides[axis], offset)]),
  );
  return values;
}

/** The product of two stacks with the same batch axes, by a plain loop. */
export function product(a, b, batches, [m, k, n]) {
  const y = new Float64Array(batches * m * n);
  for (let s = 0; s < batches; s++)
    for (let i = 0; i < m; i++)
      for (let p = 0; p < k; p++)
        for (let j = 0; j < n; j++) y[(s * m + i) * n + j] += a[(s * m + i) * k + p] * b[(s * k + p) * n + j];
  return y;
}
