import test from 'ava';
import { sizeOf } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const EPSILON = { complex64: 2 ** -24, complex128: 2 ** -53 };

function noise(shape, dtype) {
  const random = seeded(sizeOf(shape));
  const parts = Float64Array.from({ length: 2 * sizeOf(shape) }, () => random() + random() / 2 ** 32 - 0.5);
  return dtype === 'complex64' ? parts.map(Math.fround) : parts;
}

/** One element of a transform along an axis, by its definition. The sums carry their rounding errors along. */
function bin(x, shape, axis, element, inverse) {
  const [n, inner] = [shape[axis], sizeOf(shape.slice(axis + 1))];
  const k = Math.floor(element / inner) % n;
  const [sums, lost] = [
    [0, 0],
    [0, 0],
  ];
  for (let j = 0; j < n; j++) {
    const turns = (j * k) % n;
    const angle = ((inverse ? 2 : -2) * Math.PI * (2 * turns > n ? turns - n : turns)) / n;
    const [at, cos, sin] = [2 * (element + (j - k) * inner), Math.cos(angle), Math.sin(angle)];
    [x[at] * cos - x[at + 1] * sin, x[at] * sin + x[at + 1] * cos].forEach((term, part) => {
      const next = sums[part] + (term - lost[part]);
      lost[part] = next - sums[part] - (term - lost[part]);
      sums[part] = next;
    });
  }
  return sums.map((sum) => (inverse ? sum / n : sum));
}

/** The RMS error of a transform of noise at some of its elements, in units of the dtype's rounding error. */
async function errorOf({ shape, axis = shape.length - 1, dtype = 'complex64', inverse = false, device, kernel }) {
  const x = noise(shape, dtype);
  const y = await rt.scope((s) =>
    s.call('Fft', [s.tensor(x, { shape, dtype, device })], { axes: [axis], inverse }, { kernel })[0].read(),
  );
  const random = seeded(7);
  const size = sizeOf(shape);
  const count = Math.min(size, shape[axis] > 10_000 ? 6 : 48);
  const elements = Array.from({ length: count }, (_, i) =>
    count === size ? i : i ? random.int(0, size - 1) : size - 1,
  );
  const squares = elements.map((element) => {
    const [re, im] = bin(x, shape, axis, element, inverse);
    return (y[2 * element] - re) ** 2 + (y[2 * element + 1] - im) ** 2;
  });
  const typical = Math.sqrt(shape[axis] / 6) / (inverse ? shape[axis] : 1);
  return Math.sqrt(squares.reduce((a, b) => a + b) / count) / typical / EPSILON[dtype];
}

const CASES = {
  'one butterfly': [{ shape: [1] }, { shape: [300, 2] }, { shape: [5, 16], inverse: true }, { shape: [3, 31] }],
  'several stages': [{ shape: [37, 64] }, { shape: [3, 4096] }, { shape: [5, 1001], inverse: true }, { shape: [360] }],
  'several steps': [{ shape: [2, 3 * 2 ** 12], inverse: true }],
  'an axis before the last': [
    { shape: [3, 20, 7], axis: 1 },
    { shape: [100, 35], axis: 0, inverse: true },
  ],
  'a large prime factor': [{ shape: [3, 37] }, { shape: [1009] }, { shape: [2, 74, 3], axis: 1, inverse: true }],
  complex128: [{ shape: [3, 60] }, { shape: [2 ** 14], inverse: true }, { shape: [1009, 3], axis: 0 }].map((each) => ({
    ...each,
    dtype: 'complex128',
  })),
  'the portable kernel': [{ shape: [3, 1155] }, { shape: [4096, 2], axis: 0, inverse: true }].map((each) => ({
    ...each,
    kernel: 'portable',
  })),
};

for (const device of DEVICES) {
  for (const [name, cases] of Object.entries(CASES)) {
    test(`Fft is right to a few roundings: ${name}, on ${device}`, async (t) => {
      for (const each of cases) {
        const error = await errorOf({ ...each, device });
        t.true(error < 10, `${JSON.stringify(each)} is off by ${error} roundings`);
      }
    });
  }

  test(`Fft over several axes is one along each, and its inverse undoes it, on ${device}`, async (t) => {
    const shape = [6, 2, 5];
    const x = noise(shape, 'complex64');
    const along = (values, axis) => Array.from({ length: 60 }, (_, i) => bin(values, shape, axis, i, false)).flat();
    const [y] = rt.call('Fft', [rt.tensor(x, { shape, dtype: 'complex64', device })], { axes: [0, -1] });
    const gap = (a, b) => Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i])));
    t.true(gap(await y.read(), along(along(x, 0), 2)) < 1e-5);
    t.true(gap(await rt.call('Fft', [y], { axes: [0, 2], inverse: true })[0].read(), x) < 1e-6);
  });

  test(`Fft takes real input as NumPy does, on ${device}`, async (t) => {
    const results = { float16: 'complex64', float32: 'complex64', float64: 'complex128', int8: 'complex128' };
    for (const [dtype, result] of Object.entries(results)) {
      const [y] = rt.call('Fft', [rt.tensor([1, 2, 3, 5], { dtype, device })]);
      t.is(y.dtype, result);
      t.deepEqual(
        Array.from(await y.read(), (part) => part + 0),
        [11, 0, -2, 3, -3, 0, -2, -3],
      );
    }
  });

  test(`Fft takes an empty batch and refuses an empty or a missing axis, on ${device}`, (t) => {
    t.deepEqual(rt.call('Fft', [rt.zeros([0, 8], { device })])[0].shape, [0, 8]);
    t.throws(() => rt.call('Fft', [rt.zeros([8, 0], { device })]), { code: 'BAD_ARGUMENT', message: /no points/ });
    t.throws(() => rt.call('Fft', [rt.zeros([8], { device })], { axes: [1] }), { code: 'OUT_OF_RANGE' });
  });

  test(`FftShift centres the zero frequency, and its inverse undoes it, on ${device}`, async (t) => {
    const x = rt.tensor([0, 1, 2, 3, 4, 5], { shape: [2, 3], dtype: 'int16', device });
    const shifted = async (input, config) => [...(await rt.call('FftShift', [input], config)[0].read())];
    t.deepEqual(await shifted(x), [5, 3, 4, 2, 0, 1]);
    t.deepEqual(await shifted(x, { axes: [1] }), [2, 0, 1, 5, 3, 4]);
    t.deepEqual(await shifted(x, { axes: [] }), [0, 1, 2, 3, 4, 5]);
    t.deepEqual(await shifted(rt.call('FftShift', [x])[0], { inverse: true }), [0, 1, 2, 3, 4, 5]);
  });
}

test('every length to 130 is right, with more tables than are kept, on cpu', async (t) => {
  for (let n = 1; n <= 130; n++) t.true((await errorOf({ shape: [5, n], device: 'cpu' })) < 10, `length ${n}`);
});

test('long transforms are right, in three steps, down columns and of a prime length, on cpu', async (t) => {
  for (const each of [{ shape: [3 * 2 ** 19] }, { shape: [2048, 19], axis: 0 }, { shape: [65_537] }]) {
    t.true((await errorOf({ ...each, device: 'cpu' })) < 10, `shape ${each.shape.join()}`);
  }
});
