import test from 'ava';
import { BufferArgs } from 'opyard';
import { holds } from '../support/holds.js';
import { product } from '../support/plain-loops.js';
import { seeded } from '../support/random.js';
import { runtimeWith, sample } from './samples.js';

const [alone, rt] = await Promise.all([1, 3].map(runtimeWith));

/** The result of a call that the thin kernel takes. */
function thin(t, name, inputs, config = {}) {
  t.is(rt.explain(name, inputs, config).kernel, 'wasm-thin');
  return rt.call(name, inputs, config)[0];
}

/** A matrix with dense rows, or dense columns, in a frame of NaN that no sum may touch. */
function framed(values, [height, width], dtype, byColumns) {
  const frame = rt.tensor(new Float32Array((height + 2) * (width + 2)).fill(NaN), {
    shape: byColumns ? [width + 2, height + 2] : [height + 2, width + 2],
    dtype,
  });
  const inner = (byColumns ? frame.T : frame).slice([1, -1], [1, -1]);
  rt.calc('Cast', [rt.tensor(values, { shape: [height, width], dtype: 'float32' })], [inner], { dtype });
  return inner;
}

for (const dtype of ['float32', 'float16']) {
  for (const byColumns of [false, true]) {
    test.serial(
      `a few rows times ${dtype} ${byColumns ? 'columns' : 'rows'} agree with a plain loop on cpu`,
      async (t) => {
        const random = seeded(1);
        const draw = (length, zeros) =>
          Float32Array.from({ length }, () => (random() < zeros ? 0 : random.pick([-7, -2, 1, 3, 5])));
        for (let m = 1; m <= 8; m++) {
          const [k, n] = m === 8 ? [35, 2101] : [random.int(32, 1100), random.int(64, 150)];
          const [a, b] = [draw(m * k, 0.1), draw(k * n, 0.01)];
          const [x, w] = [framed(a, [m, k], 'float32', m % 3 === 0), framed(b, [k, n], dtype, byColumns)];
          const expected = product(a, b, [1, m, k, n]);
          await holds(t, thin(t, 'MatMul', [x.reshape([1, m, k]), w]), expected, `${m}x${k}x${n}`);
          if (m === 1) continue;
          await holds(t, thin(t, 'MatMul', [w, x], { transposeA: true, transposeB: true }).T, expected, 'on the left');
          await holds(
            t,
            thin(t, 'MatMul', [x.copy().reshape([m, 1, k]), w.T], { transposeB: true }),
            expected,
            'a batch',
          );
        }
      },
    );
  }
}

test.serial('every float16 weight has its value, in either layout, on cpu', async (t) => {
  const valueOf = (bits) => {
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    const finite = exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14;
    return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity) + 0;
  };
  // Each line is one weight among ones, which x leaves out. So most steps hold only normal numbers.
  const [n, k] = [2 ** 16, 32];
  const halves = (bits) => bits.view({ dtype: 'float16', shape: bits.shape });
  for (const [place, factor] of [
    [4, 1],
    [13, 2 ** 100],
    [30, 2 ** -90],
  ]) {
    const bits = Uint16Array.from({ length: n * k }, (_, i) => (i % k === place ? i / k : 0x3c00));
    const [x, w] = [rt.tensor(new Float32Array(k).with(place, factor)), rt.tensor(bits, { shape: [n, k] })];
    const expected = Array.from({ length: n }, (_, i) => Math.fround(valueOf(i) * factor));
    const faults = async (y) =>
      [...(await y.read()).entries()].filter(([i, value]) => !Object.is(value + 0, expected[i])).slice(0, 5);
    t.deepEqual(await faults(thin(t, 'MatMul', [halves(w), x])), []);
    t.deepEqual(await faults(thin(t, 'MatMul', [x, halves(w.T.copy())])), []);
  }
});

test.serial('rows of any magnitude keep their sums with float16 weights on cpu', async (t) => {
  const sizes = [2 ** -149, 2 ** -130, 0, -1, 2 ** 105, 2 ** 127, -Infinity, NaN];
  const x = rt.tensor(
    Float32Array.from({ length: 8 * 33 }, (_, i) => sizes[Math.floor(i / 33)]),
    { shape: [8, 33] },
  );
  const { tensor: w } = sample(rt, { shape: [33, 65], dtype: 'float16' }, () => 65504);
  const expected = sizes.flatMap((size) => Array(65).fill(Math.fround(33 * 65504 * size)));
  for (const weights of [w, w.T.copy().T]) t.deepEqual([...(await thin(t, 'MatMul', [x, weights]).read())], expected);
});

test.serial('an infinity in a row and another among float16 weights sum to one, on cpu', async (t) => {
  const x = rt.tensor(new Float32Array(128).fill(1).with(50, Infinity));
  const w = rt.tensor(new Float32Array(128 * 72).fill(1).with(2 * 72, Infinity), {
    shape: [128, 72],
    dtype: 'float16',
  });
  for (const weights of [w, w.T.copy().T]) await holds(t, thin(t, 'MatMul', [x, weights]), Array(72).fill(Infinity));
});

test.serial('float16 by float16 is summed in float32, and can be added to a view, on cpu', async (t) => {
  const [x, w] = [
    [2, 4096],
    [4096, 64],
  ].map((shape) => sample(rt, { shape, dtype: 'float16' }, () => 3).tensor);
  await holds(t, thin(t, 'MatMul', [x, w]), Array(128).fill(9 * 4096), 'float16');
  await holds(t, thin(t, 'MatMul', [x, w], { dtype: 'float32' }), Array(128).fill(9 * 4096), 'float32');
  const y = rt.tensor(new Float32Array(128).fill(7), { shape: [64, 2] }).T;
  rt.create('MatMul', { dtype: 'float32' }).calc(BufferArgs.from([x, w]), new BufferArgs().addArg(y, 'add'));
  await holds(t, y, Array(128).fill(9 * 4096 + 7), 'added');
});

test.serial('a few rows times quantized weights agree with a plain loop on cpu', async (t) => {
  const random = seeded(2);
  for (let round = 0; round < 24; round++) {
    const [m, bits, hasZeros] = [1 + (round % 8), round % 3 ? 4 : 8, round % 5 < 2];
    const [block, blocks, n] = [(128 / bits) * random.pick([1, 2, 4]), random.int(1, 7), random.int(1, 30)];
    const k = block * blocks;
    const table = (draw) => sample(rt, { shape: [n, blocks], dtype: random.pick(['float32', 'float16']) }, draw);
    const x = sample(rt, { shape: [m, k] }, () => random.int(-9, 9));
    const codes = sample(rt, { shape: [n, (k * bits) / 8], dtype: 'uint8' }, () => random.int(0, 255));
    const [scales, zeros] = [table(() => random.pick([-2, 0, 0.5, 3])), table(() => random.int(0, 30) / 2)];
    const w = Array.from({ length: k * n }, (_, at) => {
      const i = (at % n) * k + Math.floor(at / n);
      const code = bits === 8 ? codes.values[i] : (codes.values[i >> 1] >> (4 * (i % 2))) & 15;
      const inBlock = Math.floor(i / block);
      return (code - (hasZeros ? zeros.values[inBlock] : 2 ** (bits - 1))) * scales.values[inBlock];
    });
    const inputs = [x, codes, scales, ...(hasZeros ? [zeros] : [])].map(({ tensor }) => tensor);
    await holds(
      t,
      thin(t, 'QuantizedMatMul', inputs, { bits, block }),
      product(x.values, w, [1, m, k, n]),
      `round ${round}`,
    );
  }
});

test.serial('thin products have the same bits on one thread and on three, on cpu', async (t) => {
  const [one, three] = [alone, rt].map((each) => {
    const [x, w] = [
      [3, 1024],
      [1024, 1024],
    ].map((shape) => sample(each, { shape }, seeded(4)).tensor);
    return [
      each.call('MatMul', [x, w]),
      each.call('MatMul', [x, w.cast('float16').T]),
      each.call('QuantizedMatMul', [x, ...each.call('Quantize', [w])]),
    ].flat();
  });
  for (const [i, y] of three.entries()) await holds(t, y, await one[i].read(), `product ${i}`);
});
