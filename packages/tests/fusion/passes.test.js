// What fusion makes of each kind of graph. Values are held to plain loops, or to the same calls made one by one.
import test from 'ava';
import { defineFunction, definePlugin, kernel } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import '../support/steady-memory.js';

const call = (...args) => rt.call(...args)[0];
const fused = (work) => rt.record(work, { fuse: true });
const launchesOf = ({ launches }) => launches.map(({ functions }) => functions.join('+'));

const like = ([{ shape, dtype }]) => [{ shape, dtype }];
const [Swish, Peek] = ['Swish', 'Peek'].map((name) =>
  defineFunction({ name, inputs: ['x'], outputs: ['y'], infer: like }),
);
rt.use(
  definePlugin({
    name: 'fusing',
    functions: [Swish, Peek],
    kernels: [
      kernel(Swish, 'any', {
        calc: (inputs, outputs, { calc }) => calc('Map', inputs, outputs, { code: '(x) => x / (1 + exp(-x))' }),
      }),
      kernel(Peek, 'any', {
        calc: ([x], outputs, { calc }) => calc('Add', [x, x.array('cpu')[0]], outputs),
      }),
    ],
  }),
);

for (const device of DEVICES) {
  const random = seeded(7);
  const numbers = (count) => Float32Array.from({ length: count }, () => 2 * random() - 1);
  const noise = (...shape) => rt.tensor(numbers(shape.reduce((a, b) => a * b, 1)), { shape, device });
  const of = (data, dtype) => rt.tensor(data, { dtype, device });

  /** `work` comes to `launches`, and gives what its calls give, when recorded and again on new inputs. */
  function fuses(title, shapes, work, launches) {
    test(`${title} on ${device}`, async (t) => {
      const inputs = shapes.map((shape) => noise(...shape));
      const recording = fused(() => work(...inputs));
      t.deepEqual(launchesOf(recording), launches[device] ?? launches);
      for (let turn = 0; turn < 2; turn++) {
        const [actual, expected] = await Promise.all([recording.result.read(), work(...inputs).read()]);
        t.is(
          actual.findIndex((value, i) => !(Math.abs(value - expected[i]) <= 2e-5 * (1 + Math.abs(value)))),
          -1,
        );
        for (const input of inputs) input.write(numbers(input.size));
        recording.replay();
      }
      recording.dispose();
    });
  }

  fuses('a plug-in fuses with built-ins', [[5, 7], [7]], (x, b) => call('Swish', [x.add(b)]).multiply(x), [
    'Add+Swish+Multiply',
  ]);
  fuses(
    'a chain fuses through a transpose and a reshape',
    [[4, 6], [24]],
    (x, y) =>
      call('Exp', [x.add(1).T])
        .T.reshape([24])
        .add(y),
    ['Add+Exp+Copy+Add'],
  );
  fuses(
    'a chain fuses through slices and a broadcast',
    [[9], [3, 8]],
    (x, y) => {
      const e = call('Exp', [x]);
      return e
        .slice([1, 9])
        .subtract(e.slice([0, 8]))
        .multiply(y);
    },
    ['Exp+Subtract+Multiply'],
  );
  fuses('a costly map is not repeated for a large broadcast', [[64], [2048, 64]], (x, y) => call('Exp', [x]).add(y), [
    'Exp',
    'Add',
  ]);
  fuses(
    'maps go into the load and the store of a reduction',
    [[30, 8], [30, 8], [8]],
    (x, y, b) =>
      call('Square', [x.subtract(y)])
        .sum({ axis: 0 })
        .multiply(b),
    ['Subtract+Square+Sum+Multiply'],
  );
  fuses(
    'a softmax by hand is one launch',
    [[6, 300]],
    (x) => {
      const e = call('Exp', [x.subtract(x.max({ axis: -1, keepDims: true }))]);
      return e.divide(e.sum({ axis: -1, keepDims: true }));
    },
    ['Max+Subtract+Exp+Sum+Divide'],
  );
  fuses(
    'a norm by hand is one launch',
    [[2, 3, 40], [40]],
    (x, w) => {
      const centred = x.subtract(x.mean({ axis: -1, keepDims: true }));
      const variance = call('Square', [centred]).mean({ axis: -1, keepDims: true });
      return centred.divide(call('Sqrt', [variance.add(1e-5)])).multiply(w);
    },
    ['Mean+Subtract+Square+Mean+Add+Sqrt+Divide+Multiply'],
  );
  fuses(
    'a reduction down columns stays apart from the map that it feeds',
    [[40, 6]],
    (x) => x.subtract(x.sum({ axis: 0 })),
    ['Sum', 'Subtract'],
  );
  fuses(
    'what nothing reads is dropped, and constants are folded',
    [[8]],
    (x) => {
      call('Sort', [x]);
      return x.add(call('Exp', [of([1, 2, 3, 4, 5, 6, 7, 8])]));
    },
    ['Add'],
  );

  const layer = (x, w, b, skip) => call('Relu', [call('MatMul', [x, w]).add(b)]).add(skip);
  const products = { gpu: ['MatMul+Add+Relu+Add'], cpu: ['MatMul', 'Add+Relu+Add'] };
  fuses('bias, activation and residual go into a product', [[2, 37, 16], [16, 44], [44], [2, 37, 44]], layer, products);
  fuses(
    'they go into a product of odd width, from views',
    [
      [33, 9],
      [9, 35],
      [33, 1],
      [35, 33],
    ],
    (x, w, b, skip) => layer(x, w, b, skip.T),
    products,
  );
  fuses('they go into the sum of a long product', [[12, 2000], [2000, 12], [12], [12, 12]], layer, {
    ...products,
    gpu: [...products.gpu, ...products.gpu],
  });
  fuses(
    'they go into a convolution in groups',
    [[2, 4, 9, 7], [12, 2, 3, 3], [12], [2, 12, 9, 7]],
    (x, w, b, skip) => call('Relu', [call('Conv', [x, w, b], { paddings: [1, 1], groups: 2 }).add(skip)]),
    { gpu: ['Conv+Add+Relu'], cpu: ['Conv', 'Conv+Add+Relu'] },
  );

  test(`every intermediate is rounded to its dtype on ${device}`, async (t) => {
    const [half, bytes, single] = [of([2048], 'float16'), of([100], 'int8'), of([1 + 2 ** -12])];
    const recording = fused(() => [
      half.add(1).subtract(2048),
      bytes.add(bytes).cast('int32'),
      single.multiply(single).subtract(1 + 2 ** -11),
    ]);
    t.is(recording.launches.length, 3);
    t.deepEqual(await Promise.all(recording.result.map((each) => each.toArray())), [[0], [-56], [0]]);
  });

  test(`recording runs a write in place once, and each replay once more on ${device}`, async (t) => {
    const x = of([1, 2]);
    const recording = fused(() => {
      for (let i = 0; i < 40; i++) rt.calc('CumSum', [x.slice([0, 1])], [x.slice([1, 2])], {}, { mode: 'add' });
      rt.calc('Add', [x, 1], [x]);
    });
    for (let i = 0; i < 4; i++) {
      t.is(await x.slice(0).toArray(), 2 + i);
      await recording.replayAsync();
    }
    t.deepEqual(await x.toArray(), [6, 2 + 5 + 40 * (1 + 2 + 3 + 4 + 5)]);
  });

  test.serial(`temporaries share memory, and only the result outlives a fused function on ${device}`, (t) => {
    const x = noise(1024);
    const before = rt.memory()[device].bytes;
    let inner;
    const recording = fused(() => Array.from({ length: 20 }).reduce((y) => call('CumSum', [(inner = y)]), x));
    t.is(rt.memory()[device].bytes - before, 2 * 4096);
    t.true(inner.disposed);
    recording.dispose();
    t.is(rt.memory()[device].bytes, before);
  });

  test(`a late failure names the user's calls, in a long replay too on ${device}`, async (t) => {
    const x = of([1, 2]);
    const checked = (y) => call('Map', [y.add(1)], { code: "(x) => { check(x < 100, 'Too large.'); return x; }" });
    const recording = fused(() => checked(Array.from({ length: 40 }).reduce((y) => call('Sort', [y]), x)));
    const replayed = async () => (recording.replay(), recording.result.toArray());
    for (let i = 0; i < 3; i++) t.deepEqual(await replayed(), [2, 3]);
    x.write([1, 200]);
    await t.throwsAsync(replayed, {
      code: 'OUT_OF_RANGE',
      message: /^Add\(float32\[2\], 1\) \+ Map\(float32\[2\]\) on .*Too large/,
    });
    x.write([4, 3]);
    t.deepEqual(await replayed(), [4, 5]);
  });

  test.serial(`a profile names the user's calls on ${device}`, async (t) => {
    const x = noise(16);
    const recording = fused(() => call('Sort', [call('Exp', [x]).add(1)]));
    const { calls } = await rt.profile(() => recording.replay());
    t.deepEqual(
      calls.map(({ name }) => name),
      ['Exp + Add', 'Sort'],
    );
  });

  test(`a Reduce hands its last inputs to its store on ${device}`, async (t) => {
    const config = { axis: 0, code: '(a, b) => a + b', identity: 0, store: '(sum, w, k) => sum * w + k', stored: 2 };
    const [x, w] = [
      of([
        [1, 2],
        [3, 4],
      ]),
      of([10, 100]),
    ];
    t.deepEqual(await call('Reduce', [x, w, 1], config).toArray(), [41, 601]);
    t.deepEqual(await call('Reduce', [x.slice([0, 0]), 1, w], config).toArray(), [10, 100]);
    t.throws(() => call('Reduce', [x, x, 1], config), { code: 'SHAPE_MISMATCH' });
    t.throws(() => call('Reduce', [x, w], config), { code: 'BAD_CONFIG' });
  });
}

test('a portable kernel that reads memory stays one step', async (t) => {
  const x = rt.tensor([1, 2]);
  const recording = fused(() => call('Peek', [x.multiply(2)]));
  x.write([3, 4]);
  recording.replay();
  t.deepEqual(await recording.result.toArray(), [12, 14]);
});

test.serial('replayAsync lets timers run, and refuses a replay meanwhile', async (t) => {
  const x = rt.zeros([2 ** 18]);
  const recording = rt.record(() => Array.from({ length: 30 }).reduce((y) => call('Cos', [y]), x));
  let ticks = 0;
  const timer = setInterval(() => ticks++, 0);
  const running = recording.replayAsync();
  t.throws(() => recording.replay(), { message: /Await replayAsync/ });
  await running.finally(() => clearInterval(timer));
  t.true(ticks > 1);
  const stopped = recording.replayAsync();
  recording.dispose();
  await t.throwsAsync(stopped, { code: 'DISPOSED' });
});

test.serial('a deferred recording computes nothing on the CPU until its first replay', async (t) => {
  const [x, total] = [rt.tensor([1, 2]), rt.tensor([10, 20])];
  const step = rt.record(() => rt.calc('Add', [total, x.multiply(2)], [total]), { fuse: true, defer: true });
  t.deepEqual([await total.toArray(), step.launches.length], [[10, 20], 1]);
  await step.replayAsync();
  t.deepEqual(await total.toArray(), [12, 24]);
  t.throws(() => rt.record(() => {}, { defer: true }), { code: 'BAD_ARGUMENT', message: /needs 'fuse'/ });
});

test('the options of record are checked', (t) => {
  t.throws(() => rt.record(() => {}, { fused: true }), { message: /fuse/ });
  t.throws(() => rt.record(() => {}, { fuse: 1 }), { code: 'BAD_ARGUMENT' });
});
