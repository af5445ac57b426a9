import test from 'ava';
import { fromBytes, toBytes } from 'opyard/io';
import { DEVICES, rt } from '../support/runtime.js';

const dtype = 'bfloat16';

/** The nearest number with 8 bits of precision, ties to even. */
function nearest(value) {
  const x = Math.fround(value);
  if (!Number.isFinite(x) || x === 0) return x;
  const unit = 2 ** (Math.max(-126, Math.floor(Math.log2(Math.abs(x)))) - 7);
  const [below, rest] = [Math.floor(Math.abs(x) / unit), (Math.abs(x) / unit) % 1];
  return Math.fround(Math.sign(x) * unit * (below + (rest > 0.5 || (rest === 0.5 && below % 2) ? 1 : 0)));
}

const wavy = (count, seed) => Float32Array.from({ length: count }, (_, i) => nearest(3 * Math.sin(seed + 1.7 * i)));
const EDGES = [0, -0, NaN, Infinity, -Infinity, 3.4e38, 3.39e38, 1 + 2 ** -8, 1 + 3 * 2 ** -8, -1.0040001, 1e-30, 257];

test('bfloat16 promotes as ml_dtypes adds, and a number leaves it as it is', (t) => {
  const RESULTS = {
    bfloat16: 'bool int8 uint8 bfloat16',
    float32: 'int16 uint16 float16 float32',
    float64: 'int32 uint32 int64 uint64 float64',
    complex64: 'complex64',
  };
  const x = rt.zeros([1], { dtype });
  for (const [result, others] of Object.entries(RESULTS)) {
    for (const other of others.split(' ').map((each) => rt.zeros([1], { dtype: each }))) {
      t.deepEqual([rt.infer('Add', [x, other])[0].dtype, rt.infer('Add', [other, x])[0].dtype], [result, result]);
    }
  }
  t.is(rt.infer('Add', [x, 0.5])[0].dtype, dtype);
  t.is(rt.infer('Atan2', [x, rt.zeros([1], { dtype: 'int8' })])[0].dtype, dtype);
});

test('bfloat16 is saved whole in every format that takes floats', async (t) => {
  const x = rt.tensor(wavy(6, 1), { dtype, shape: [2, 3] });
  for (const [format, loadsAs] of Object.entries({ npy: dtype, tif: 'float32', csv: 'float64', json: 'float64' })) {
    const loaded = await fromBytes(rt, await toBytes(format, x), format);
    t.deepEqual([loaded.dtype, Float32Array.from(await loaded.read())], [loadsAs, wavy(6, 1)], format);
  }
  t.true(Buffer.from(await toBytes('npy', x)).includes("'descr': '<V2'"));
});

for (const device of DEVICES) {
  test(`the host and Cast round to the nearest bfloat16 on ${device}`, async (t) => {
    const values = [...EDGES, ...Array.from({ length: 500 }, (_, i) => Math.sin(i) * 1.3 ** (i - 250))];
    const expected = Float32Array.from(values, nearest);
    t.deepEqual(await rt.tensor(values, { dtype, device }).read(), expected);
    for (const from of ['float32', 'float64'])
      t.deepEqual(await rt.tensor(values, { dtype: from, device }).cast(dtype).read(), expected, from);
  });

  test(`each operation rounds to bfloat16, and sums accumulate in float32 on ${device}`, async (t) => {
    const [a, b] = [wavy(999, 1), wavy(999, 2)];
    const inputs = [a, b].map((values) => rt.tensor(values, { dtype, device }));
    const [y] = rt.call('Map', inputs, { code: '(a, b) => (a + b) * a' });
    t.deepEqual(
      await y.read(),
      a.map((each, i) => nearest(nearest(each + b[i]) * each)),
    );
    const [sum] = rt.call('Sum', [rt.tensor(Array(1024).fill(1), { dtype, device })]);
    t.deepEqual([sum.dtype, await sum.toArray()], [dtype, 1024]);
    t.deepEqual(await rt.call('Sort', [inputs[0]])[0].read(), a.toSorted());
  });

  test(`float32 by bfloat16 weights, in either layout, is the float32 product on ${device}`, async (t) => {
    const [k, n] = [77, 70];
    for (const [rows, transposeB] of [
      [1, true],
      [3, false],
      [66, true],
    ]) {
      const [x, w] = [wavy(rows * k, 3).map((each) => each / 3), wavy(k * n, 4)];
      const weights = rt.tensor(w, { dtype, device, shape: transposeB ? [n, k] : [k, n] });
      const [y] = rt.call('MatMul', [rt.tensor(x, { device, shape: [rows, k] }), weights], { transposeB });
      const errors = (await y.read()).map((value, at) => {
        const [i, j] = [Math.floor(at / n), at % n];
        for (let p = 0; p < k; p++) value -= x[i * k + p] * w[transposeB ? j * k + p : p * n + j];
        return Math.abs(value);
      });
      t.deepEqual([y.dtype, Math.max(...errors) < 2e-4], ['float32', true], `${rows} rows`);
    }
  });
}
