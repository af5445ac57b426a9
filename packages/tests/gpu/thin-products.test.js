import test from 'ava';
import { BufferArg } from 'opyard';
import { wgslOf } from 'opyard/gpu';
import { holds } from '../support/holds.js';
import { product } from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { rt } from '../support/runtime.js';
import { elementsOf, sample } from './samples.js';

const device = 'gpu';

/** The result of a call that the thin kernel takes. */
function thin(t, name, inputs, config = {}) {
  t.is(rt.explain(name, inputs, config).kernel, 'wgsl-thin');
  return rt.call(name, inputs, config)[0];
}

/** Weights [k, n] with dense rows or columns, in a frame of NaN that no sum may touch. */
function framed([k, n], dtype, byColumns) {
  const [values, data] = sample([k, n], 2);
  const shape = byColumns ? [n + 2, k + 16] : [k + 2, n + 16];
  const inner = rt.call('Full', [], { shape, value: NaN, dtype }, { device })[0].slice([1, -1], [8, -8]);
  rt.calc('Cast', [values], [byColumns ? inner.T : inner], { dtype });
  return [byColumns ? inner.T : inner, data];
}

const CASES = [
  [[1, 132, 2060], 'float32', false],
  [[3, 2500, 68], 'float32', false],
  [[8, 260, 72], 'float16', false],
  [[2, 128, 1032], 'bfloat16', false],
  [[1, 2500, 67], 'float32', true],
  [[7, 136, 2051], 'float16', true],
  [[4, 1208, 1025], 'bfloat16', true],
];

for (const [[m, k, n], dtype, byColumns] of CASES) {
  test(`${m} rows times ${dtype} ${byColumns ? 'columns' : 'rows'} agree with a plain loop on gpu`, async (t) => {
    const [[all, data], [w, weights]] = [sample([m + 1, k], 1), framed([k, n], dtype, byColumns)];
    const x = all.slice([1, null]);
    const expected = product(elementsOf(x, data), weights, [1, m, k, n]);
    await holds(t, thin(t, 'MatMul', [x.reshape([m, 1, k]), w]), expected, 'a batch');
    await holds(t, thin(t, 'MatMul', [w.T, x.T.copy()]).T, expected, 'on the left');
  });
}

test('a thin product adds to its output, or to a view, and converts half-precision rows, on gpu', async (t) => {
  const [m, k, n] = [2, 1024, 512];
  const [[x, rows], [w, weights]] = [sample([m, k], 1), sample([k, n], 2)];
  const expected = product(rows, weights, [1, m, k, n]);
  const sevens = (shape) => rt.call('Full', [], { shape, value: 7, dtype: 'float32' }, { device })[0];
  for (const y of [sevens([m + 1, n]).slice([1, null]), sevens([n, m]).T]) {
    rt.calc('MatMul', [x, w], [new BufferArg(y, 'add')]);
    await holds(
      t,
      y,
      expected.map((sum) => sum + 7),
    );
  }
  await holds(t, thin(t, 'MatMul', [x.cast('float16'), w.cast('float16')]), expected);
});

test('every float16 weight has its value on gpu', async (t) => {
  const valueOf = (bits) => {
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    const finite = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
    return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
  };
  const [k, n] = [128, 2 ** 16];
  const bits = new Uint16Array(k * n);
  bits.set([...Array(n).keys()], 5 * n);
  const w = rt.tensor(bits, { shape: [k, n], device }).view({ dtype: 'float16', shape: [k, n] });
  const x = rt.tensor(new Float32Array(k).with(5, 1), { device });
  await holds(
    t,
    thin(t, 'MatMul', [x, w]),
    Array.from({ length: n }, (_, i) => valueOf(i)),
  );
});

test('a few rows times quantized weights agree with a plain loop on gpu', async (t) => {
  const random = seeded(2);
  for (const [m, bits, block, n, scaleDType, zeroDType] of [
    [1, 4, 32, 2049, 'float32'],
    [5, 4, 24, 3, 'float16', 'float32'],
    [2, 8, 8, 31, 'bfloat16'],
    [8, 8, 64, 10, 'float32', 'float16'],
  ]) {
    const [blocks, k] = [19, 19 * block];
    const table = (draw) => Array.from({ length: n * blocks }, draw);
    const [x, rows] = sample([m, k], 1);
    const codes = Uint8Array.from({ length: (n * k * bits) / 8 }, () => random.int(0, 255));
    const [scales, zeros] = [table(() => random.pick([-2, 0, 0.5, 3])), table(() => random.int(0, 30) / 2)];
    const w = Array.from({ length: k * n }, (_, at) => {
      const i = (at % n) * k + Math.floor(at / n);
      const code = bits === 8 ? codes[i] : (codes[i >> 1] >> (4 * (i % 2))) & 15;
      const inBlock = Math.floor(i / block);
      return (code - (zeroDType ? zeros[inBlock] : 2 ** (bits - 1))) * scales[inBlock];
    });
    const inputs = [
      x,
      rt.tensor(codes, { shape: [n, codes.length / n], device }),
      rt.tensor(scales, { shape: [n, blocks], dtype: scaleDType, device }),
      zeroDType && rt.tensor(zeros, { shape: [n, blocks], dtype: zeroDType, device }),
    ];
    await holds(t, thin(t, 'QuantizedMatMul', inputs, { bits, block }), product(rows, w, [1, m, k, n]), `${m} rows`);
  }
});

test('a bias, an activation and a residual are fused into a thin product on gpu', async (t) => {
  const [m, k, n] = [3, 128, 68];
  const [[x, rows], [w, weights], [bias, biases], [skip, skips]] = [[m, k], [k, n], [n], [m, n]].map((shape, seed) =>
    sample(shape, seed),
  );
  const call = (...args) => rt.call(...args)[0];
  const step = () => rt.tidy(() => call('Add', [call('Relu', [call('Add', [call('MatMul', [x, w]), bias])]), skip]));
  const recording = rt.record(step, { fuse: true });
  t.is(wgslOf(rt, () => recording.replay()).length, 1);
  const expected = product(rows, weights, [1, m, k, n]).map((sum, i) => Math.max(0, sum + biases[i % n]) + skips[i]);
  await holds(t, recording.result, expected);
});
