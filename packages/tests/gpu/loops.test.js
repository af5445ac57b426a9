// Maps, reductions and scans at sizes where the GPU uses vectors, tiles, several threads a point and several passes.
import test from 'ava';
import { BufferArgs, sizeOf } from 'opyard';
import { holds } from '../support/holds.js';
import { fold } from '../support/plain-loops.js';
import { rt } from '../support/runtime.js';
import { elementsOf, sample } from './samples.js';

const VIEWS = {
  'a ragged vector': [[10007], (x) => x],
  'an offset vector': [[10007], (x) => x.slice([1, null])],
  'aligned rows': [[70, 96], (x) => x.slice(null, [16, 80])],
  'rows that end within a vector': [[70, 96], (x) => x.slice(null, [0, 77])],
  'odd rows': [[101, 67], (x) => x.slice([1, null], [2, null])],
  'short rows': [[3001, 4], (x) => x.slice(null, [0, 3])],
  'a reversed step': [[90, 200], (x) => x.slice([null, null, -1], [null, null, -2])],
  'a transposed matrix': [[132, 72], (x) => x.T],
  'an odd transposed stack': [[3, 67, 45], (x) => x.transpose([0, 2, 1])],
};

for (const dtype of ['float32', 'int8', 'uint16', 'int64']) {
  for (const [name, [shape, viewOf]] of Object.entries(VIEWS)) {
    test(`a map reads and writes ${name} of ${dtype} on gpu`, async (t) => {
      const [x, data] = sample(shape, 1, dtype);
      const view = viewOf(x);
      const expected = elementsOf(view, data).map((value) => 3 * value + 1);
      const [y] = rt.call('Map', [view], { code: '(x) => 3 * x + 1' });
      await holds(t, y, expected, 'read');

      const [target, before] = sample(shape, 2, dtype);
      rt.create('Copy').calc(new BufferArgs().addArg(y), new BufferArgs().addArg(viewOf(target)));
      elementsOf(view, [...before.keys()]).forEach((place, i) => (before[place] = expected[i]));
      await holds(t, target, before, 'written, with the rest untouched');
    });
  }
}

const FOLDS = [
  [1, 100003, 1],
  [1, 65536, 1],
  [37, 1024, 1],
  [5, 20011, 1],
  [3001, 3, 1],
  [700, 24, 1],
  [1, 3, 4004],
  [1, 20011, 3],
  [3, 4102, 2],
  [2, 9004, 7],
  [1, 3000, 64],
  [3, 1301, 37],
  [9, 70, 132],
];
// Functions x -> m x + c modulo 251, composed: associative, and any change of order shows.
const COMPOSE = (a, b) => (((a >> 8) * (b >> 8)) % 251) * 256 + (((a & 255) * (b >> 8) + (b & 255)) % 251);

for (const shape of FOLDS) {
  test(`reductions and scans of [${shape}] along the middle axis on gpu`, async (t) => {
    const add = (a, b) => a + b;
    for (const dtype of ['float32', 'uint8']) {
      const [x, data] = sample(shape, 3, dtype);
      await holds(t, x.sum({ axis: 1 }), fold(data, shape, 1, add).totals, `sum of ${dtype}`);
      await holds(t, rt.call('CumSum', [x], { axis: 1 })[0], fold(data, shape, 1, add).prefixes, `cumsum of ${dtype}`);
    }
  });

  test(`a combiner keeps its order over [${shape}] on gpu`, async (t) => {
    const data = Int32Array.from({ length: sizeOf(shape) }, (_, i) => (1 + ((i * i) % 250)) * 256 + ((i * 7) % 251));
    const x = rt.tensor(data, { shape, device: 'gpu' });
    await holds(
      t,
      rt.call('Reduce', [x], { axis: 1, code: COMPOSE })[0],
      fold(data, shape, 1, COMPOSE).totals,
      'reduce',
    );
    await holds(t, rt.call('Scan', [x], { axis: 1, code: COMPOSE })[0], fold(data, shape, 1, COMPOSE).prefixes, 'scan');
  });
}

test('an exclusive scan from the end, in several passes, on gpu', async (t) => {
  const [x, data] = sample([50001], 4);
  const expected = new Float64Array(data.length);
  for (let i = data.length - 2; i >= 0; i--) expected[i] = expected[i + 1] + data[i + 1];
  await holds(t, rt.call('CumSum', [x], { exclusive: true, reverse: true })[0], expected);
});

test('a scan down short rows leaves the cells after its last row alone on gpu', async (t) => {
  const [x, data] = sample([2001, 3], 5);
  const [target, expected] = sample([2003, 3], 6);
  rt.calc('CumSum', [x], [target.slice([0, 2001])], { axis: 0 });
  expected.set(fold(data, x.shape, 0, (a, b) => a + b).prefixes);
  await holds(t, target, expected);
});

test('a map with more inputs than there are bindings on gpu', async (t) => {
  const samples = Array.from({ length: 40 }, (_, i) => sample([33], i, i % 3 ? 'float32' : 'int8'));
  const kernel = `return ${samples.map((_, i) => `input${i + 1} * ${i % 7}`).join(' + ')};`;
  const [y] = rt.call(
    'Map',
    samples.map(([x]) => x),
    { code: { kernel } },
  );
  await holds(
    t,
    y,
    samples[0][1].map((_, at) => samples.reduce((sum, [, data], i) => sum + data[at] * (i % 7), 0)),
  );
});

test('an empty input with long other axes reads as zeros on gpu', async (t) => {
  const empty = rt.zeros([1, 0, 960], { device: 'gpu' });
  await holds(t, rt.call('Generate', [empty], { shape: [3], code: '(x, [i]) => 1 + x.at(0, i, 0)' })[0], [1, 1, 1]);
});

test('a long loop in kernel code runs to its end on gpu', async (t) => {
  const code = '(n) => { let total = 0; for (let i = 0; i < n; i++) total += i % 3; return total; }';
  const total = (turns) =>
    rt.call('Map', [rt.tensor(Int32Array.of(3, turns), { device: 'gpu' })], { code })[0].toArray();
  t.deepEqual(await total(900000), [3, 900000]);
});

test('float64 code that would stall the driver is LIMIT at once on gpu', (t) => {
  const kernel = `let y = input1; ${'y = y * y * y * y * y * y + y; '.repeat(1400)} return y;`;
  const x = rt.zeros([1], { dtype: 'float64', device: 'gpu' });
  t.throws(() => rt.call('Map', [x], { code: { kernel } }), { code: 'LIMIT', message: /float64 operations/ });
});
