// Tensors past the binding limit. A device with WebGPU's default limits (128 MiB bindings, 8 of them, 16 KiB of
// workgroup memory) puts every adapter through the same paths. OPYARD_LARGE_MB tries a size on the adapter's own limits.
import test from 'ava';
import { createRuntime } from 'opyard';
import { defaultDevice } from '../support/gpu-devices.js';

const megabytes = Number(process.env.OPYARD_LARGE_MB ?? 0);
const rt = await createRuntime({ devices: ['gpu'], gpu: megabytes ? {} : { device: await defaultDevice() } });
const [ROWS, COLUMNS] = [2 * Math.ceil(((megabytes || 150) * 1e6) / 4 / 9001 / 2), 9001];
const valueAt = (row, column) => ((row % 11) + 3 * (column % 5)) % 7;
const [x] = rt.call(
  'Generate',
  [],
  { shape: [ROWS, COLUMNS], code: '([i, j]) => (i % 11 + 3 * (j % 5)) % 7' },
  { device: 'gpu' },
);

const PLACES = Array.from({ length: 24 }, (_, i) => [Math.round((i * (ROWS - 1)) / 23), (i * 4409) % COLUMNS]);
const sumOf = (count, at) => Array.from({ length: count }, (_, i) => at(i)).reduce((a, b) => a + b, 0);

async function agrees(t, y, indexOf, expected) {
  for (const place of PLACES)
    t.is(Number(await y.slice(...indexOf(...place)).toArray()), expected(...place), place.join());
  y.dispose();
}

test.serial('elementwise Functions and copies past the binding limit on gpu', async (t) => {
  await agrees(
    t,
    x.add(x),
    (i, j) => [i, j],
    (i, j) => 2 * valueAt(i, j),
  );
  await agrees(t, rt.call('Transpose', [x])[0], (i, j) => [j, i], valueAt);
});

test.serial('kernel code reads anywhere in a tensor past the binding limit on gpu', async (t) => {
  const [y] = rt.call('Generate', [x], { shape: [ROWS, 2], code: '(x, [i, j]) => x.at(x.shape[0] - 1 - i, 9000 * j)' });
  await agrees(
    t,
    y,
    (i, j) => [i, j % 2],
    (i, j) => valueAt(ROWS - 1 - i, 9000 * (j % 2)),
  );
});

test.serial('reductions past the binding limit on gpu', async (t) => {
  await agrees(
    t,
    x.sum({ axis: 0, dtype: 'int32' }),
    (_, j) => [j],
    (_, j) => sumOf(ROWS, (i) => valueAt(i, j)),
  );
  const rowSums = Array.from({ length: 11 }, (_, i) => sumOf(COLUMNS, (j) => valueAt(i, j)));
  t.is(await x.sum().toArray(), BigInt(sumOf(ROWS, (i) => rowSums[i % 11])));
  const ends = x.slice([0, null, ROWS - 1]).max({ axis: 0 });
  await agrees(
    t,
    ends,
    (_, j) => [j],
    (_, j) => Math.max(valueAt(0, j), valueAt(ROWS - 1, j)),
  );
});

test.serial('scans past the binding limit on gpu', async (t) => {
  const [y] = rt.call('CumSum', [x], { axis: 0, dtype: 'int32' });
  await agrees(
    t,
    y,
    (i, j) => [i, j],
    (i, j) => sumOf(i + 1, (k) => valueAt(k, j)),
  );
});

test.serial('a transfer past the binding limit on gpu', async (t) => {
  const part = x.slice([-Math.min(ROWS, 20000), null]);
  const data = await part.read();
  t.deepEqual([data[1], data.at(-1)], [valueAt(ROWS - part.shape[0], 1), valueAt(ROWS - 1, COLUMNS - 1)]);
  await part.writeAsync(data.reverse());
  t.is(await x.slice(-1, -2).toArray(), valueAt(ROWS - part.shape[0], 1));
});

test.serial('a stream of large transfers, which moves to larger pieces, keeps every byte on gpu', async (t) => {
  const words = 50_400_001;
  const [sent, received] = [new Int32Array(words).map((_, i) => i), new Int32Array(words)];
  const y = rt.zeros([words], { dtype: 'int32', device: 'gpu' });
  for (let round = 0; round < 6; round++) {
    for (let i = round; i < words; i += 1001) sent[i] = ~sent[i];
    await y.writeAsync(sent);
    t.true(Buffer.from((await y.read(received)).buffer).equals(Buffer.from(sent.buffer)), `round ${round}`);
  }
  y.dispose();
});

test.serial('more than 65,535 workgroups on gpu', async (t) => {
  const count = 256 * 65536 + 77;
  const [y] = rt.call('Sum', [rt.tensor([3, 4], { device: 'gpu' }).broadcastTo([count, 2])], { axis: 1 });
  t.deepEqual([await y.min().toArray(), await y.max().toArray()], [7, 7]);
  y.dispose();
});

test.serial('a tensor past the largest buffer is LIMIT, and the runtime goes on, on gpu', async (t) => {
  t.throws(() => rt.zeros([2 ** 32 - 1], { dtype: 'complex128', device: 'gpu' }), { code: 'LIMIT' });
  t.is(await rt.tensor([1, 2], { device: 'gpu' }).sum().toArray(), 3);
});

test.serial('a loop that never awaits gets LIMIT on gpu', async (t) => {
  const small = rt.zeros([1], { dtype: 'int32', device: 'gpu' });
  await small.add(1).read();
  const step = rt.record(() => rt.calc('Add', [small, 1], [small]));
  await rt.sync();
  let count = 1;
  const spin = () => {
    for (; count < 1e6; count++) step.replay();
  };
  t.throws(spin, { code: 'LIMIT', message: /rt\.sync\(\)/ });
  await rt.sync();
  t.deepEqual(await small.toArray(), [count]);
});
