// Offsets in tensors, which a replay follows.
import test from 'ava';
import { sizeOf } from 'opyard';
import { wgslOf } from 'opyard/gpu';
import { DEVICES, rt } from '../support/runtime.js';

const SHAPE = [3, 6, 4];
const counting = (shape, from) => Float32Array.from({ length: sizeOf(shape) }, (_, i) => from + i);

/** The flat positions in SHAPE of a window's elements. */
const positions = ([a, b, c], window) =>
  [...counting(SHAPE, 0)].filter((at) =>
    [Math.floor(at / 24) - a, (Math.floor(at / 4) % 6) - b, (at % 4) - c].every(
      (i, axis) => i >= 0 && i < window[axis],
    ),
  );

for (const device of DEVICES) {
  test.serial(`Paste and Crop follow a corner from one replay to the next on ${device}`, async (t) => {
    const moves = [
      {
        window: [3, 1, 4],
        corners: [
          [0, 5, 0],
          [0, 2, 0],
        ],
        outside: [0, 6, 0],
      },
      {
        window: [2, 6, 1],
        corners: [
          [1, 0, 3],
          [0, 0, 1],
        ],
        outside: [0, 0, -1],
      },
    ];
    for (const { window, corners, outside } of moves) {
      await rt.scope(async (s) => {
        const [whole, values] = [counting(SHAPE, 0), counting(window, 100)];
        const [x, patch] = [s.tensor(whole, { shape: SHAPE, device }), s.tensor(values, { shape: window, device })];
        const corner = s.tensor(corners[0], { dtype: 'int32', device });
        const step = rt.record(() => {
          const made = [rt.call('Crop', [x, corner], { shape: window })[0], rt.call('Paste', [x, patch, corner])[0]];
          rt.calc('Paste', [x, patch, corner], [x]);
          return made;
        });
        t.teardown(() => step.dispose());
        for (const [turn, at] of corners.entries()) {
          corner.write(at);
          if (turn > 0) step.replay();
          t.deepEqual(
            [...(await step.result[0].read())],
            positions(at, window).map((i) => whole[i]),
          );
          positions(at, window).forEach((i, k) => (whole[i] = values[k]));
          t.deepEqual([await step.result[1].read(), await x.read()], [whole, whole]);
        }
        corner.write(outside);
        const inPlace = async () => (s.calc('Paste', [x, patch, corner], [x]), await x.read());
        await t.throwsAsync(inPlace, { code: 'OUT_OF_RANGE', message: /'corner'/ });
      });
    }
  });

  test.serial(`Random gives for a counter in a tensor what it gives for one in its config on ${device}`, (t) =>
    rt.scope(async (s) => {
      const counter = s.tensor(2n ** 40n + 5n, { device });
      for (const distribution of ['normal', 'gamma']) {
        const config = { shape: [6], seed: 3, distribution };
        const [fixed] = s.call('Random', [], { ...config, counter: 2 ** 40 + 5 }, { device });
        t.deepEqual(await s.call('Random', [counter], config)[0].read(), await fixed.read());
      }
      counter.write(-1n);
      await t.throwsAsync(async () => s.call('Random', [counter], { shape: [6], seed: 3 })[0].read(), {
        code: 'OUT_OF_RANGE',
      });
    }),
  );
}

test('Paste in place hands its patch to Scatter, and copies nothing', (t) => {
  const [x, patch, corner] = [rt.zeros([2, 4096, 8]), rt.zeros([2, 1, 8]), rt.zeros([3], { dtype: 'int32' })];
  const step = rt.record(() => rt.calc('Paste', [x, patch, corner], [x]));
  const names = step.nodes
    .at(-1)
    .calls.map((call) => call.function)
    .filter(Boolean);
  t.deepEqual(names, ['Generate', 'Scatter']);
});

test.serial('Paste in place of a view into a cache is one launch on gpu', (t) =>
  rt.scope(async (s) => {
    const cache = s.zeros([2, 4096, 2], { device: 'gpu' });
    const patch = s.tensor(counting([3, 1, 2], 1), { shape: [3, 1, 2], device: 'gpu' }).slice([null, 0, -1]);
    const corner = s.tensor([0, 4000, 0], { dtype: 'int32', device: 'gpu' });
    const paste = () => s.calc('Paste', [cache, patch, corner], [cache]);
    paste();
    t.is(wgslOf(rt, paste).length, 1);
    t.deepEqual([...(await cache.slice(null, [3999, 4002]).read())], [0, 0, 5, 6, 0, 0, 0, 0, 3, 4, 0, 0]);
  }),
);

test('a corner or a counter that is missing, given twice or of the wrong kind is refused', (t) => {
  const [x, corner] = [rt.zeros([4]), rt.zeros([1], { dtype: 'int32' })];
  const cases = [
    ['Crop', [x], { shape: [1] }, 'BAD_CONFIG'],
    ['Crop', [x, corner], { shape: [1], corner: [0] }, 'BAD_CONFIG'],
    ['Crop', [x, corner], { shape: [5] }, 'OUT_OF_RANGE'],
    ['Crop', [x, rt.zeros([1])], { shape: [1] }, 'DTYPE_MISMATCH'],
    ['Paste', [x, x, corner.reshape([])], {}, 'SHAPE_MISMATCH'],
    ['Random', [corner], { shape: [1], seed: 0 }, 'SHAPE_MISMATCH'],
    ['Random', [corner.reshape([])], { shape: [1], seed: 0, counter: 1 }, 'BAD_CONFIG'],
  ];
  for (const [name, inputs, config, code] of cases) t.throws(() => rt.call(name, inputs, config), { code });
});
