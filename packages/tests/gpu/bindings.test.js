// Calls with more arguments than a device with WebGPU's default limits has bindings, and loads at the edges of those.
import test from 'ava';
import { createRuntime } from 'opyard';
import { agree } from '../support/agree.js';
import { defaultDevice, overriding } from '../support/gpu-devices.js';

const gpu = await defaultDevice();
const rt = await createRuntime({ devices: ['gpu'], gpu: { device: gpu } });

const range = (count, at) => Array.from({ length: count }, (_, i) => at(i));
const names = (count) => range(count, (k) => `x${k}`);
const onGpu = (data, options) => rt.tensor(data, { dtype: 'int32', device: 'gpu', ...options });

test.serial('a Map and a Reduce take more inputs than a WGSL function has parameters on gpu', async (t) => {
  const inputs = range(260, (k) => onGpu([k, 1, k % 3]));
  const load = `(${names(260).join()}) => ${range(260, (k) => `${k + 1} * x${k}`).join(' + ')}`;
  const weighted = (at) => range(260, (k) => (k + 1) * at(k)).reduce((a, b) => a + b);
  const expected = [weighted((k) => k), weighted(() => 1), weighted((k) => k % 3)];
  t.deepEqual(await rt.call('Map', inputs, { code: load })[0].toArray(), expected);
  const [total] = rt.call('Reduce', inputs, { load, code: '(a, b) => a + b' });
  t.is(await total.toArray(), expected[0] + expected[1] + expected[2]);
});

test.serial('17 views of one tensor are outputs on gpu', async (t) => {
  const [x, table] = [onGpu(range(100, (i) => i)), rt.zeros([100, 18], { dtype: 'int32', device: 'gpu' })];
  const code = `(x) => [${range(17, (k) => `100 * x + ${k}`).join()}]`;
  rt.calc(
    'Map',
    [x],
    range(17, (k) => table.slice(null, k)),
    { code },
  );
  t.deepEqual(
    await table.toArray(),
    range(100, (i) => range(18, (k) => (k < 17 ? 100 * i + k : 0))),
  );
});

test.serial('17 outputs in tensors of their own leave the rest of those alone on gpu', async (t) => {
  const dtypes = range(17, (k) => ['uint8', 'int32', 'float64'][k % 3]);
  const outputs = dtypes.map((dtype) =>
    onGpu(
      range(11, () => 99),
      { dtype },
    ),
  );
  const code = `(x) => [${dtypes.map((dtype, k) => `${dtype}(x + ${k})`).join()}]`;
  rt.calc(
    'Map',
    [onGpu([1, 2, 3, 4, 5])],
    outputs.map((y) => y.slice([1, null, 2])),
    { code },
  );
  for (const [k, y] of outputs.entries())
    t.deepEqual(
      await y.toArray(),
      range(11, (i) => (i % 2 ? (i + 1) / 2 + k : 99)),
    );
});

test.serial('17 views of one large tensor are inputs, bound once, on gpu', async (t) => {
  // Each view spans all 100 MB, so 17 copies would not fit the bindings.
  const [table] = rt.call('Generate', [], { shape: [25, 1e6], code: '([i, j]) => i + j' }, { device: 'gpu' });
  const columns = range(17, (k) => table.slice(null, k));
  const config = {
    shape: [25],
    code: `(${names(17).join()}, [i]) => ${names(17)
      .map((x) => `${x}.at(24 - i)`)
      .join(' + ')}`,
  };
  t.deepEqual(
    await rt.call('Generate', columns, config)[0].toArray(),
    range(25, (i) => 17 * (24 - i) + 136),
  );
  // The same layouts in other tensors must not be taken for the same buffer.
  const other = table.add(1000);
  const [y] = rt.call('Generate', columns.with(5, other.slice(null, 5)), config);
  t.deepEqual(
    await y.toArray(),
    range(25, (i) => 17 * (24 - i) + 1136),
  );
  for (const large of [table, other]) large.dispose();
});

test.serial('no generated shader loads out of bounds on gpu', async (t) => {
  // WebGPU lets such a load end its thread. Here it makes the thread's later stores wrong.
  let guarded = 0;
  function createShaderModule({ code }) {
    const strict = code
      .replaceAll(
        /return (buffer\d+_0)\[index\];/g,
        (load, name) => (guarded++, `if (index >= arrayLength(&${name})) { spoilt = 1u; } ${load}`),
      )
      .replaceAll('[index] = value;', '[index] = value + spoilt;');
    return gpu.createShaderModule({ code: `${strict}\nvar<private> spoilt = 0u;` });
  }
  const strict = await createRuntime({
    devices: ['cpu', 'gpu'],
    gpu: { device: overriding(gpu, { createShaderModule }) },
  });
  const calls = {
    spread: (x) => [
      'Negative',
      [
        x([2 * 4133])
          .slice([null, null, -2])
          .reshape([4133, 1])
          .broadcastTo([4133, 3]),
      ],
    ],
    tiles: (x) => ['Transpose', [x([131, 77])]],
    rows: (x) => ['Sum', [x([67, 260])], { axis: 0 }],
    packed: (x) => ['CumSum', [x([1621, 3])], { axis: 0 }],
    scan: (x) => ['CumSum', [x([70, 4161]).slice(69, [null, null, -1])]],
  };
  for (const [what, make] of Object.entries(calls)) {
    const [found, expected] = ['gpu', 'cpu'].map((device) => {
      const x = (shape) =>
        strict.tensor(
          range(
            shape.reduce((a, b) => a * b),
            (i) => i % 7,
          ),
          { shape, device },
        );
      return strict.call(...make(x))[0].read();
    });
    agree(t, await found, await expected, what);
  }
  t.true(guarded >= 5);
  await strict.dispose();
});
