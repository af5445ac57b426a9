// Teams where bindings are short: on a GPU with WebGPU's default 8, of only 128 KiB each, and on the application's buffers.
import test from 'ava';
import { createRuntime } from 'opyard';
import { fromGpuBuffer } from 'opyard/gpu';
import { globals } from 'webgpu';
import { defaultDevice, overriding, watchedRuntime } from '../support/gpu-devices.js';
import { holds } from '../support/holds.js';
import { prefixes } from './interpreter.js';
import { range } from './table.js';

const gpu = await defaultDevice();
const small = overriding(gpu, { limits: overriding(gpu.limits, { maxStorageBufferBindingSize: 2 ** 17 }) });
const rt = await createRuntime({ devices: ['gpu'], gpu: { device: small } });

const add = (a, b) => a + b;
const valueAt = (i) => ((i * i) % 23) - 11;
const testWith = (title, run) =>
  test.serial(`${title} on gpu`, (t) =>
    rt.scope((scope) => {
      const tensor = (shape, at = valueAt, dtype = 'float32') =>
        scope.tensor(
          range(
            shape.reduce((a, b) => a * b),
            at,
          ),
          { shape, dtype, device: 'gpu' },
        );
      return run(t, scope, tensor);
    }),
  );

testWith('rows that pass a binding together are split, backwards too', async (t, scope, tensor) => {
  const [rows, n] = [1301, 100];
  const x = tensor([rows, n]).slice([null, null, -1], [null, null, -1]);
  const [y] = scope.call('Vectorize', [x], { signature: '(n)->(n)', code: '(x) => x.cumSum()' });
  await holds(
    t,
    y,
    range(rows, (row) =>
      prefixes(
        range(n, (i) => valueAt((rows - row) * n - 1 - i)),
        add,
      ),
    ).flat(),
  );
});

testWith('one row that passes a binding is read and written in pages', async (t, scope, tensor) => {
  const n = 70_001;
  const [y] = scope.call('Vectorize', [tensor([n])], { signature: '(n)->(n)', code: '(x) => x - x.sum()' });
  const total = range(n, valueAt).reduce(add);
  await holds(
    t,
    y,
    range(n, (i) => valueAt(i) - total),
  );
});

testWith('blocks read an input in pages, and write an output in parts', async (t, scope, tensor) => {
  const config = { shape: [301, 250], tile: [16, 16], code: '(x, [i, j]) => x.tile([j, i], [16, 16]).T + i' };
  const [y] = scope.call('Tiles', [tensor([250, 301])], config);
  const turned = (i, j) => valueAt(301 * j + i) + i - (i % 16);
  await holds(t, y, range(301, (i) => range(250, (j) => turned(i, j))).flat());
});

testWith('an Accumulate splits its inputs, and has its table in pages', async (t, scope, tensor) => {
  const [n, bins] = [200_001, 20_000];
  const placeOf = (i) => (7 * i) % bins;
  const config = { shape: [bins], code: '(at, value) => ({ at, value })' };
  const [y] = scope.call('Accumulate', [tensor([n], placeOf, 'int32'), tensor([n])], config);
  const sums = range(bins, () => 0);
  for (let i = 0; i < n; i++) sums[placeOf(i)] += valueAt(i);
  await holds(t, y, sums);
});

testWith('there may be more arguments than bindings', async (t, scope, tensor) => {
  const inputs = range(11, (k) => tensor([3, 50], (i) => valueAt(i + k), 'int32'));
  const names = range(11, (k) => `x${k}`);
  const sum = names.map((name, k) => `${k + 1} * ${name}`).join(' + ');
  const weighted = range(150, (i) => range(11, (k) => (k + 1) * valueAt(i + k)).reduce(add));
  const rows = range(3, (row) => weighted.slice(50 * row, 50 * row + 50));

  const signature = `${names.map(() => '(n)').join()}->(n),()`;
  const code = `(${names.join()}) => [(${sum}).cumSum(), (${sum}).max()]`;
  const [running, top] = scope.call('Vectorize', inputs, { signature, code });
  await holds(
    t,
    running,
    rows.flatMap((row) => prefixes(row, add)),
  );
  await holds(
    t,
    top,
    rows.map((row) => Math.max(...row)),
  );

  const [sums] = scope.call('Accumulate', inputs, {
    shape: [2],
    code: `(${names.join()}) => ({ at: x0 & 1, value: ${sum} })`,
  });
  await holds(
    t,
    sums,
    [0, 1].map((odd) => weighted.filter((_, i) => (valueAt(i) & 1) === odd).reduce(add)),
  );
});

test.serial('teams take turns at scratch that one binding cannot give them all on gpu', async (t) => {
  const { rt: watched, watch } = await watchedRuntime(small, Infinity);
  t.teardown(() => watched.dispose());
  const [rows, n] = [70, 1000];
  const code = `(seed) => {
    const y = zeros([n], 'int32');
    for (let i = 0; i < n; i++) y.set(i, (y.at(i - 1) * 5 + seed + i) % 1009);
    return y.at(n - 1) + y.at(seed);
  }`;
  const chain = (seed) => prefixes([seed, ...range(n - 1, (i) => seed + i + 1)], (a, b) => (a * 5 + b) % 1009);
  const dispatches = await watch(async (scope) => {
    const seeds = scope.tensor(range(rows), { dtype: 'int32', device: 'gpu' });
    const [y] = scope.call('Vectorize', [seeds], { signature: '()->()', sizes: { n }, code });
    await holds(
      t,
      y,
      range(rows, (seed) => chain(seed).at(-1) + chain(seed)[seed]),
    );
  });
  t.true(dispatches.flat().length >= 3);
});

testWith("the application's buffers need not end on a whole vector", async (t, scope) => {
  const { STORAGE, COPY_SRC, COPY_DST } = globals.GPUBufferUsage;
  function borrowed(data, shape, dtype) {
    const buffer = gpu.createBuffer({ size: data.byteLength, usage: STORAGE | COPY_SRC | COPY_DST });
    gpu.queue.writeBuffer(buffer, 0, data);
    const tensor = fromGpuBuffer(rt, buffer, { shape, dtype });
    t.teardown(() => tensor.dispose());
    return tensor;
  }
  const values = range(67, valueAt);
  const [x, y] = [values, values].map((data) => borrowed(Float32Array.from(data), [67], 'float32'));
  scope.calc('Vectorize', [x], [y], { signature: '(n)->(n)', code: '(x) => x.cumSum()' });
  await holds(t, y, prefixes(values, add));
  scope.calc('Tiles', [x], [y], {
    shape: [67],
    tile: [32],
    code: '(x, [i]) => x.tile([i], [32]) + x.tile([i + 4], [32])',
  });
  await holds(
    t,
    y,
    values.map((value, i) => value + (values[i + 4] ?? 0)),
  );
  const bytes = borrowed(Int8Array.from(range(68, valueAt)), [67], 'int8');
  scope.calc('Accumulate', [bytes, x], [y], { shape: [67], code: '(at, x) => ({ at: 55 + at, value: x })' });
  await holds(
    t,
    y,
    range(67, (bin) => values.filter((value) => 55 + value === bin).reduce(add, 0)),
  );
});
