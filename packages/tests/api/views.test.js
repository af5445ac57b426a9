import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const counting = (length) => Int32Array.from({ length }, (_, i) => i);

/** Python's slicing of nested arrays, for steps of either sign and ends within the axis. */
function sliced(nested, [slice, ...others]) {
  if (slice === undefined) return nested;
  const [start, stop, step] = slice;
  const picked = [];
  for (let i = start; step > 0 ? i < stop : i > stop; i += step) picked.push(sliced(nested[i], others));
  return picked;
}

for (const device of DEVICES) {
  const cube = () => rt.tensor(counting(24), { shape: [2, 3, 4], device });

  test(`slices follow Python on ${device}`, async (t) => {
    const x = rt.tensor(counting(6), { device });
    const cases = [
      [
        [1, 4],
        [1, 2, 3],
      ],
      [[-2], [4, 5]],
      [
        [null, -4],
        [0, 1],
      ],
      [
        [null, null, -2],
        [5, 3, 1],
      ],
      [
        [4, 1, -1],
        [4, 3, 2],
      ],
      [
        [-100, 100, 4],
        [0, 4],
      ],
      [[4, 2], []],
      [null, [0, 1, 2, 3, 4, 5]],
      [-1, 5],
    ];
    for (const [slice, expected] of cases) t.deepEqual(await x.slice(slice).toArray(), expected);
    t.deepEqual(await cube().slice(1, null, [3, null, -2]).toArray(), [
      [15, 13],
      [19, 17],
      [23, 21],
    ]);
    t.throws(() => x.slice(6), { code: 'OUT_OF_RANGE' });
    t.throws(() => x.slice(0, 0), { code: 'OUT_OF_RANGE' });
    for (const slice of [[0, 1, 0], 1.5, 'a']) t.throws(() => x.slice(slice), { code: 'BAD_ARGUMENT' });
  });

  test(`a reshaped slice has the slice's elements in row-major order on ${device}`, async (t) => {
    const random = seeded(1);
    const x = rt.tensor(counting(4 * 6 * 8), { shape: [4, 6, 8], device });
    const nested = await x.toArray();
    for (let round = 0; round < 60; round++) {
      const slices = x.shape.map((n) =>
        random.pick([
          [0, n, 1],
          [0, n, 1],
          [0, n, 2],
          [n - 1, 1, -1],
          [1, 2, 1],
        ]),
      );
      const view = x.slice(...slices);
      const [a, b, c] = view.shape;
      const shape = random.pick([
        [-1],
        [a * b, c],
        [a, b * c],
        [a, 1, b, c],
        [c, b, a],
        c % 2 ? [-1, 1] : [a, b, 2, -1],
      ]);
      t.deepEqual([...(await view.reshape(shape).read())], sliced(nested, slices).flat(2));
    }
  });

  test(`views share their owner's memory, and reshape copies only if it must, on ${device}`, async (t) => {
    const x = cube();
    const views = [x.reshape([6, -1]), x.T, x.transpose([1, 0, 2]), x.broadcastTo([5, 2, 3, 4]), x.slice(1), x.view()];
    t.deepEqual(
      views.map((view) => view.shape),
      [[6, 4], [4, 3, 2], [3, 2, 4], [5, 2, 3, 4], [3, 4], [24]],
    );
    t.true(
      [...views, x.slice(null, null, [0, 4, 2]).reshape([12]), x.T.reshape([2, 2, 3, 2])].every((view) =>
        view.sharesStorage(x),
      ),
    );
    const copied = x.T.reshape([24]);
    x.slice(1, 2, 3).write(-1);
    for (const view of views) t.is((await view.read()).at(-1), -1);
    t.is((await copied.read()).at(-1), 23);

    t.throws(() => x.reshape([5, -1]), { code: 'SHAPE_MISMATCH' });
    t.throws(() => x.reshape([-1, -1]), { code: 'BAD_ARGUMENT' });
    t.throws(() => x.broadcastTo([3, 4]), { code: 'SHAPE_MISMATCH' });
    t.throws(() => x.transpose([0, 1, 3]), { code: 'OUT_OF_RANGE' });
    t.throws(() => x.transpose([0, 1, 1]), { code: 'BAD_CONFIG' });
  });

  test(`an executor can plan all its tensors inside one arena on ${device}`, async (t) => {
    const arena = rt.zeros([64], { dtype: 'uint8', device });
    const a = arena.view({ dtype: 'float32', shape: [2, 2] });
    const sums = arena.view({ dtype: 'float32', shape: [2], byteOffset: 20 });
    const flags = arena.view({ dtype: 'bool', shape: [2], byteOffset: 29 });
    a.write([1, 2, 3, 4]);
    rt.calc('Sum', [a], [sums], { axis: 0 });
    rt.calc('Map', [sums], [flags], { code: '(x) => x > 5' });
    const expected = new Uint8Array(64);
    new Float32Array(expected.buffer).set([1, 2, 3, 4, 0, 4, 6]);
    expected[30] = 1;
    t.deepEqual(await arena.read(), expected);

    t.throws(() => arena.view({ dtype: 'float32', byteOffset: 2 }), { code: 'BAD_ARGUMENT', message: /multiple of 4/ });
    t.throws(() => arena.view({ dtype: 'float64', shape: [8], byteOffset: 8 }), { code: 'OUT_OF_RANGE' });
    t.throws(() => arena.view({ offset: 4 }), { code: 'BAD_ARGUMENT', message: /byteOffset/ });
    t.throws(() => a.T.view(), { code: 'BAD_ARGUMENT', message: /contiguous/ });
  });
}
