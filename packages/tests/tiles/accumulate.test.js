import test from 'ava';
import { BufferArgs, DTYPES, createRuntime } from 'opyard';
import { holds } from '../support/holds.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { matches, of, range, testRows } from './table.js';

const { bool, int8, uint8, int32, int64, uint64, float16, float32, float64 } = of;
const code = '(at, value) => ({ at, value })';

testRows('Accumulate', {
  'values are summed where they are sent, and the rest is 0': {
    shape: [4],
    code,
    inputs: [int32([2, 0, 2, 3]), float32([1, 10, 100, -5])],
    gives: [float32([10, 0, 101, -5])],
  },
  'inputs broadcast, and at has an index for each axis': {
    shape: [2, 3],
    constants: { gain: 10 },
    code: '(row, column, x, bias) => ({ at: [row, column], value: x * gain + bias })',
    inputs: [uint8([[1], [0], [1]]), int32([0, 2]), float32([1, 2, 3, 4, 5, 6], [3, 2]), 0.5],
    gives: [float32([30.5, 0, 40.5, 61, 0, 81], [2, 3])],
  },
  'an index out of range on any axis is dropped': {
    shape: [2, 2],
    code: '(i, j, value) => ({ at: [i, j], value })',
    inputs: [int64([0n, 1n, -1n, 2n ** 32n, 1n, 2n]), int32([2, -1, 1, 0, 1, 0]), float32([1, 2, NaN, 8, 16, 32])],
    gives: [float32([0, 0, 0, 16], [2, 2])],
  },
  'an array sends several values': {
    shape: [3],
    code: '(x) => { const i = int32(floor(x)), part = x - floor(x); return [{ at: i, value: 1 - part }, { at: [i + 1], value: part }]; }',
    inputs: [float32([0.25, 1.5, 2.5, -0.25])],
    gives: [float32([1.5, 0.75, 1])],
  },
  'a shape with no axes takes everything': {
    shape: [],
    code: '(value) => ({ at: [], value })',
    inputs: [float32([1, 2, 3])],
    gives: [float32(6)],
  },
  'the least float of nothing is Infinity, and a NaN wins': {
    shape: [4],
    combine: 'min',
    code,
    inputs: [int32([0, 0, 2, 2, 3]), float32([-1, -3, NaN, -Infinity, 2])],
    gives: [float32([-3, Infinity, NaN, 2])],
  },
  'the greatest float of nothing is -Infinity, and a NaN wins': {
    shape: [3],
    combine: 'max',
    code,
    inputs: [int32([0, 0, 2, 2]), float16([-1, -3, Infinity, NaN])],
    gives: [float16([-1, -Infinity, NaN])],
  },
  "the least integer of nothing is the dtype's greatest": {
    shape: [3],
    combine: 'min',
    code,
    inputs: [int32([0, 0, 2]), int8([5, -7, 9])],
    gives: [int8([-7, 127, 9])],
  },
  "the greatest integer of nothing is the dtype's least": {
    shape: [2],
    combine: 'max',
    code,
    inputs: [int32([0, 0, 0]), int64([2n ** 60n + 1n, 2n ** 60n + 2n, 2n ** 32n - 1n])],
    gives: [int64([2n ** 60n + 2n, -(2n ** 63n)])],
  },
  'narrow integers are summed in 64 bits': {
    shape: [1],
    code,
    inputs: [0, uint8(range(1000, () => 255))],
    gives: [uint64([255_000])],
  },
  'bools are counted': {
    shape: [2],
    code,
    inputs: [int32([0, 1, 1, 1]), bool([false, true, true, false])],
    gives: [int64([0, 2])],
  },
  'dtype is that of the sums': {
    shape: [2],
    dtype: 'int32',
    code: '(at) => ({ at, value: 1 })',
    inputs: [uint8([1, 1, 0, 1])],
    gives: [int32([1, 3])],
  },
  'half precision is summed in float32': {
    shape: [1],
    code,
    inputs: [0, float16(range(6000, () => 1))],
    gives: [float16([6000])],
  },
  'a NaN or an infinity spoils only its own sum': {
    shape: [5],
    code,
    inputs: [
      int32([0, 0, 1, 1, 2, 2, 3, 3, 4, 4]),
      float32([NaN, 1, Infinity, 1, Infinity, -Infinity, 0.5, 1, -3e38, -3e38]),
    ],
    gives: [float32([NaN, Infinity, NaN, 1.5, -Infinity])],
  },
  'a small sum keeps its digits beside a large one': {
    shape: [2],
    code,
    inputs: [int32([0, 1, 0, 1]), float32([2 ** 100, 2 ** -100, 2 ** 90, 2 ** -120])],
    gives: [float32([2 ** 100 + 2 ** 90, 2 ** -100 + 2 ** -120])],
  },
  'float64 sums keep their digits': {
    shape: [2],
    code,
    inputs: [int32([0, 1, 0, 1]), float64([1, 2 ** -900, 2 ** -50, -(2 ** -950)])],
    gives: [float64([1 + 2 ** -50, 2 ** -900 - 2 ** -950])],
  },
  'no inputs give what nothing does': {
    shape: [2],
    combine: 'max',
    code,
    inputs: [int32([], [0]), float32([], [0])],
    gives: [float32([-Infinity, -Infinity])],
  },
  'an empty shape drops everything': {
    shape: [0],
    code,
    inputs: [int32([0]), float32([1])],
    gives: [float32([], [0])],
  },
  'far more places than values': {
    shape: [300_000],
    code,
    inputs: [int32([299_999, 5, 299_999]), float32([1, 2, 4])],
    gives: [float32(range(300_000, (i) => ({ 5: 2, 299_999: 5 })[i] ?? 0))],
  },
  'a check in the code fails the call': {
    shape: [2],
    code: `(at) => { check(at < 2, 'A label is too large.'); return { at, value: 1 }; }`,
    inputs: [int32([0, 2])],
    error: { code: 'OUT_OF_RANGE', message: /too large/ },
  },
});

const DTYPES_ON = { cpu: DTYPES, gpu: ['int16', 'uint64', 'float64', 'complex64'] };

for (const device of DEVICES) {
  for (const dtype of DTYPES_ON[device]) {
    test.serial(`columns of ${dtype} add up as in Sum on ${device}`, (t) =>
      rt.scope(async (scope) => {
        const parts = Float32Array.from(
          range(301 * 7 * (dtype.startsWith('complex') ? 2 : 1), (i) => ((i * i) % 13) % 5),
        );
        const x = scope.tensor(parts, { shape: [301, 7], dtype });
        const [columns] = scope.call('Arange', [], { stop: 7 }, { device });
        const [y] = scope.call('Accumulate', [columns, await x.to(device)], { shape: [7], code });
        await matches(t, y, x.sum({ axis: 0 }), dtype);
      }),
    );
  }

  test.serial(`views are accumulated into a view, or added to it on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor([1, 2, 3, 4, 5, 6], { shape: [2, 3], device });
      const at = scope.tensor([0, 9, 1, 9, 0], { dtype: 'int32', device }).slice([null, null, 2]);
      for (const [combine, mode, expected] of [
        ['add', 'assign', [0, 100, 7, 100, 14]],
        ['add', 'add', [100, 100, 107, 100, 114]],
        ['max', 'add', [-Infinity, 100, 105, 100, 106]],
      ]) {
        const y = scope.tensor(
          range(5, () => 100),
          { device },
        );
        const outputs = new BufferArgs().addArg(y.slice([null, null, -2]), mode);
        rt.create('Accumulate', { shape: [3], code, combine }).calc([at.reshape([3, 1]), x.T], outputs);
        await holds(t, y, expected, `${combine}, ${mode}`);
      }
    }),
  );

  test.serial(`an output may be the input that it permutes on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const x = scope.tensor([1, 2, 3], { device });
      rt.create('Accumulate', { shape: [3], code }).calc([scope.tensor([2, 0, 1], { dtype: 'int32', device }), x], [x]);
      await holds(t, x, [2, 3, 1]);
    }),
  );

  test.serial(`a long sum does not drift on ${device}`, (t) =>
    rt.scope(async (scope) => {
      const tenths = scope.tensor([0.1], { device }).broadcastTo([2 ** 20]);
      const [total] = await scope
        .call('Accumulate', [1, tenths], { shape: [3], code })[0]
        .slice([1, 2])
        .read();
      t.true(Math.abs(total / (Math.fround(0.1) * 2 ** 20) - 1) < 1e-5, `${total}`);
    }),
  );

  test.serial(
    `sums are right, with the same bits on every run and for any number of threads on ${device}`,
    async (t) => {
      const random = seeded(3);
      const others =
        device === 'cpu'
          ? await Promise.all([1, 3].map((threads) => createRuntime({ devices: [device], threads })))
          : [];
      t.teardown(() => Promise.all(others.map((other) => other.dispose())));
      for (const places of [5, 70_000]) {
        const at = Int32Array.from(range(300_000, () => Math.floor(places * random() ** 3)));
        const values = Float32Array.from(at, () => (random() - 0.3) * 10 ** random.int(-3, 3));
        const [exact, reach] = [new Float64Array(places), new Float64Array(places)];
        at.forEach((place, i) => {
          exact[place] += values[i];
          reach[place] += Math.abs(values[i]);
        });
        const sumsOf = (runtime) =>
          runtime.scope((scope) => {
            const inputs = [at, values].map((data) => scope.tensor(data, { device }));
            return scope.call('Accumulate', inputs, { shape: [places], code })[0].read();
          });
        const first = await sumsOf(rt);
        t.is(
          first.findIndex((sum, i) => !(Math.abs(sum - exact[i]) <= 4e-6 * reach[i])),
          -1,
        );
        for (const runtime of [rt, ...others]) t.deepEqual(await sumsOf(runtime), first);
      }
    },
  );
}

/** Each is the config of a call on a float32 vector, and what its error must be like. */
const MISTAKES = {
  'a result without at': [{ code: '(x) => ({ value: x })' }, { code: 'BAD_CODE', message: /\bat\b/ }],
  'a bare number': [{ code: '(x) => x' }, { code: 'BAD_CODE', message: /value/ }],
  'a float for an index': [{ code: '(x) => ({ at: [x, 0], value: x })' }, { code: 'BAD_CODE', message: /float32/ }],
  'too few indices': [{ code: '(x) => ({ at: 0, value: x })' }, { code: 'BAD_CODE' }],
  'an unknown combine': [{ code: '(x) => ({ at: [0, 0], value: x })', combine: 'mean' }, { code: 'BAD_CONFIG' }],
};

for (const [what, [config, error]] of Object.entries(MISTAKES)) {
  test(`Accumulate refuses ${what}`, (t) => {
    t.throws(() => rt.infer('Accumulate', [{ shape: [3], dtype: 'float32' }], { shape: [2, 2], ...config }), error);
  });
}
