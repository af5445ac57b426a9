import test from 'ava';
import { BufferArgs, DTYPES, createRuntime } from 'opyard';
import { wasmOf } from 'opyard/cpu';
import { wgslOf } from 'opyard/gpu';
import { holds } from '../support/holds.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { matches, of, range, testRows } from './table.js';

const { uint8, int32, float16, float32, float64 } = of;
const zeros = (...shape) => float32(new Float32Array(shape.reduce((a, b) => a * b, 1)), shape);
const misfit = { code: 'SHAPE_MISMATCH' };

testRows('Vectorize', {
  "the axes before the signature's broadcast": {
    signature: '(n),(n)->()',
    code: '(x, y) => dot(x, y)',
    inputs: [float32([1, 2, 3, 4], [2, 1, 2]), float32([1, 0, 0, 1, 10, 1], [3, 2])],
    gives: [float32([1, 2, 12, 3, 4, 34], [2, 3])],
  },
  'an input for () is a scalar, and a bare number is weak': {
    signature: '(n),(),()->(n)',
    code: '(x, flip, gain) => (flip ? -x : x) * gain',
    inputs: [float16([1, 2]), uint8([0, 1]), 0.5],
    gives: [float16([0.5, 1, -0.5, -1], [2, 2])],
  },
  "the signature's names, sizes and constants are weak": {
    signature: '(m,n)->(m,n),()',
    sizes: { k: 100 },
    constants: { c: 3 },
    code: '(a) => [a * n + m + k + c, m / n]',
    inputs: [uint8([[1, 50]])],
    gives: [uint8([[106, 204]]), float32(0.5)],
  },
  'a length that no input gives comes from sizes, and lengths may be computed': {
    signature: '(n)->(k),()',
    sizes: { k: 3 },
    code: '(x) => [build([k], (i) => x.at(i)), arange(2 * n + k - 1).max()]',
    inputs: [float32([5, 6])],
    gives: [float32([5, 6, 0]), int32(5)],
  },
  'a signature may repeat a name and hold numbers': {
    signature: '(n,n),(3)->(n),(3)',
    code: '(a, v) => [build([n], (i) => a.at(i, i)), v * a.sum()]',
    inputs: [float32([1, 2, 3, 4], [2, 2]), float32([1, 2, 3])],
    gives: [float32([1, 4]), float32([10, 20, 30])],
  },
  "dtype overrides the result's": {
    signature: '(n)->(n)',
    dtype: 'float64',
    code: '(x) => x - x.min()',
    inputs: [uint8([5, 3])],
    gives: [float64([2, 0])],
  },
  'the code may be a real function': {
    signature: '(n)->(n)',
    code: (x) => Math.abs(x).cumSum(),
    inputs: [float32([-1, 2])],
    gives: [float32([1, 3])],
  },
  "math: 'fast' stays close": {
    signature: '(n)->(n)',
    math: 'fast',
    code: '(x) => exp(x) * rsqrt((x * x).sum())',
    inputs: [float32([0.6, -0.8])],
    gives: [float32([Math.exp(0.6), Math.exp(-0.8)])],
    tolerance: 1e-4,
  },
  'no rows give no results': {
    signature: '(n)->(n),()',
    code: '(x) => [x, x.max()]',
    inputs: [zeros(2, 0, 3)],
    gives: [zeros(2, 0, 3), zeros(2, 0)],
  },
  'a check fails the call': {
    signature: '(n)->(n)',
    code: `(x) => { check((x >= 0).all(), 'A weight is negative.'); return x / x.sum(); }`,
    inputs: [float32([1, 2, 3, -4], [2, 2])],
    error: { code: 'OUT_OF_RANGE', message: /A weight is negative/ },
  },
  'a named axis of 1 does not broadcast': {
    signature: '(n),(n)->(n)',
    code: '(x, y) => x + y',
    inputs: [zeros(3), zeros(1)],
    error: misfit,
  },
  'a repeated name must have one length': {
    signature: '(n,n)->()',
    code: '(a) => a.sum()',
    inputs: [zeros(2, 3)],
    error: misfit,
  },
  "a signature's number must be the length": {
    signature: '(3)->()',
    code: '(x) => x.sum()',
    inputs: [zeros(4)],
    error: misfit,
  },
  'a length that sizes names must be the length': {
    signature: '(n)->()',
    sizes: { n: 3 },
    code: '(x) => x.sum()',
    inputs: [zeros(4)],
    error: misfit,
  },
  "an input must have the signature's axes": {
    signature: '(m,n)->()',
    code: '(a) => a.sum()',
    inputs: [zeros(4)],
    error: misfit,
  },
  'the other axes must broadcast': {
    signature: '(n),(n)->(n)',
    code: '(x, y) => x + y',
    inputs: [zeros(2, 3), zeros(4, 3)],
    error: misfit,
  },
  'many short rows, each with turns of its own': {
    signature: '(n)->(n)',
    code: '(x) => { for (let k = 0; k < x.at(0); k++) x.set(1, x.at(1) + x.at(2)); return x; }',
    inputs: [int32(range(70_001, (i) => [i % 5, 1, i]))],
    gives: [int32(range(70_001, (i) => [i % 5, 1 + (i % 5) * i, i]))],
  },
  'one long row': {
    signature: '(n)->(n),(3),()',
    code: '(x) => [x.cumSum() - x.max(), (x + (arange(n) > 250000)).topK(3)[1], x.sum()]',
    inputs: [float32(range(300_007, (i) => i % 2))],
    gives: [float32(range(300_007, (i) => Math.ceil(i / 2) - 1)), int32([250_001, 250_003, 250_005]), float32(150_003)],
  },
  'a recurrence sets each element of a long row': {
    signature: '(n)->(n)',
    code: '(x) => { const y = zeros([n]); for (let i = 0; i < n; i++) y.set(i, y.at(i - 1) + x.at(i)); return y; }',
    inputs: [float32([range(100_000, () => 1), range(100_000, () => -2)])],
    gives: [float32([range(100_000, (i) => i + 1), range(100_000, (i) => -2 * i - 2)])],
  },
});

/** A software adapter takes long over each shader, so the GPU gets one dtype of each kind of cell. */
const DTYPES_ON = { cpu: DTYPES, gpu: ['bool', 'int8', 'uint64', 'float16', 'float64', 'complex64'] };

for (const device of DEVICES) {
  const vectorize = (scope, inputs, signature, code, sizes) =>
    scope.call('Vectorize', inputs, { signature, code, sizes });

  for (const dtype of DTYPES_ON[device]) {
    test.serial(`tiles of ${dtype} fold, scan, sort and multiply as tensors do on ${device}`, (t) =>
      rt.scope(async (scope) => {
        const random = seeded(1);
        const parts = Float32Array.from(
          range(3 * 5 * 37 * (dtype.startsWith('complex') ? 2 : 1), () => random.int(0, 3)),
        );
        const a = scope.tensor(parts, { shape: [3, 5, 37], dtype });
        const onTensor = (name, inputs, config) => scope.call(name, inputs, config)[0];
        const expected = {
          'a.sum({ axis: 0 })': ['n', onTensor('Sum', [a], { axis: 1 })],
          'a.max({ axis: 1 })': ['m', onTensor('Max', [a], { axis: 2 })],
          'a.argMin({ axis: 0 })': ['n', onTensor('ArgMin', [a], { axis: 1 }).cast('int32')],
          'a.cumSum()': ['m,n', onTensor('CumSum', [a], { axis: 2 })],
          'a.argSort()': ['m,n', onTensor('ArgSort', [a]).cast('int32')],
          'dot(a, a.T)': ['m,m', onTensor('MatMul', [a, a.transpose([0, 2, 1])])],
        };
        const codes = Object.keys(expected);
        const signature = `(m,n)->${codes.map((code) => `(${expected[code][0]})`).join()}`;
        const found = vectorize(scope, [await a.to(device)], signature, `(a) => [${codes.join()}]`);
        for (const [k, code] of codes.entries()) await matches(t, found[k], expected[code][1], code);
      }),
    );
  }

  test.serial(`the greatest of an empty row is refused as a tensor's is on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.zeros([2, 0], { device });
      const { code } = t.throws(() => x.max({ axis: 1 }));
      for (const fold of ['max', 'argMin'])
        await t.throwsAsync(async () => vectorize(scope, [x], '(n)->()', `(x) => x.${fold}()`)[0].read(), { code });
    }),
  );

  test.serial(`inputs and outputs may be views, and an output may be added to on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor(range(12), { shape: [3, 4], dtype: 'uint8', device });
      const [rows, totals] = [[2, 4], [4]].map((shape) =>
        scope.tensor(
          range(shape.length * 4, () => 100),
          { shape, dtype: 'uint8', device },
        ),
      );
      const outputs = new BufferArgs()
        .addArg(rows.slice(null, [1, null]), 'add')
        .addArg(totals.slice([null, null, -2]));
      const config = { signature: '(n)->(n),()', code: '(x) => { x.set(0, x.at(2)); return [x, x.min()]; }' };
      rt.create('Vectorize', config).calc([x.T.slice([1, null, 2], [null, null, -1])], outputs);
      await holds(t, rows, [100, 101, 105, 101, 100, 103, 107, 103]);
      await holds(t, totals, [100, 3, 100, 1]);
      await holds(t, x, range(12));
    }),
  );

  test.serial(`an output may be the input that it reverses on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor(range(3000), { shape: [2, 1500], device });
      rt.create('Vectorize', { signature: '(n)->(n)', code: '(x) => build([n], (i) => x.at(n - 1 - i))' }).calc(
        [x],
        [x],
      );
      await holds(
        t,
        x,
        range(3000, (i) => (i < 1500 ? 1499 - i : 4499 - i)),
      );
    }),
  );

  test.serial(`a new value of a size gives a new result on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor([4, 9, 1, 7], { device });
      for (const k of [1, 3, 1])
        await holds(t, vectorize(scope, [x], '(n)->(k)', '(x) => x.topK(k)[0]', { k })[0], [9, 7, 4].slice(0, k));
    }),
  );

  test.serial(`new lengths compile a bounded set of variants on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const texts = new Set();
      for (let n = 200; n < 400; n += 3) {
        const x = scope.tensor(range(n), { device });
        let y;
        const call = () => ([y] = vectorize(scope, [x], '(n)->()', '(x) => (x - x.max()).sum()'));
        for (const text of { cpu: wasmOf, gpu: wgslOf }[device](rt, call)) texts.add(text);
        await holds(t, y, [(-n * (n - 1)) / 2]);
      }
      t.true(texts.size >= 1 && texts.size <= 8, `${texts.size} variants`);
    }),
  );

  test.serial(`a sum has the same bits on every run and for any number of threads on ${device}`, async (t) => {
    const random = seeded(2);
    const data = Float32Array.from(range(400_000, () => random() - 0.5));
    const others =
      device === 'cpu' ? await Promise.all([1, 3].map((threads) => createRuntime({ devices: [device], threads }))) : [];
    t.teardown(() => Promise.all(others.map((other) => other.dispose())));
    for (const shape of [
      [1, 400_000],
      [400, 1000],
    ]) {
      const sumsOf = (runtime) =>
        runtime.scope((scope) =>
          vectorize(scope, [scope.tensor(data, { shape, device })], '(n)->()', '(x) => x.sum() + dot(x, x)')[0].read(),
        );
      const first = await sumsOf(rt);
      for (const runtime of [rt, ...others]) t.deepEqual(await sumsOf(runtime), first);
    }
  });
}
