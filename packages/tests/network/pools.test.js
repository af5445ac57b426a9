import test from 'ava';
import { createRuntime } from 'opyard';
import tracingDevice from '../../../examples/plugins/tracing-device/plugin.js';
import { placeOf, sizeOf } from '../images/reference.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';

const range = (length) => Array.from({ length }, (_, i) => i);

/** The shape of a pool's result, and for each of its elements, the flat places of the pixels in its window. */
function windowsOf(shape, { window, strides = window, paddings = [], ceilMode }) {
  const spans = shape.map((length, k) => {
    if (k < 2) return range(length).map((i) => [i]);
    const [size, stride, before = 0] = [window[k - 2], strides[k - 2], paddings[k - 2]];
    const end = length + (paddings[k - 2 + window.length] ?? before) + (ceilMode ? stride - 1 : 0);
    const found = [];
    for (let first = -before; first + size <= end && first < length; first += stride) {
      found.push(range(length).filter((i) => i >= first && i < first + size));
    }
    return found;
  });
  const pooled = spans.map(({ length }) => length);
  const pixelsOf = (place) =>
    place.reduce((flats, w, k) => flats.flatMap((flat) => spans[k][w].map((i) => flat * shape[k] + i)), [0]);
  return { pooled, windows: range(sizeOf(pooled)).map((flat) => pixelsOf(placeOf(flat, pooled))) };
}

async function checkPools(t, runtime, device, shape, config) {
  const random = seeded(sizeOf(shape));
  const { pooled, windows } = windowsOf(shape, config);
  // Few values, so that maxima tie.
  const [x, dy] = [sizeOf(shape), windows.length].map((length) => range(length).map(() => random.int(-6, -1)));
  const winners = windows.map((pixels) => pixels.reduce((a, b) => (x[b] > x[a] ? b : a)));
  const [routed, shared] = [x.map(() => 0), x.map(() => 0)];
  windows.forEach((pixels, w) => {
    routed[winners[w]] += dy[w];
    for (const pixel of pixels) shared[pixel] += dy[w] / pixels.length;
  });
  const means = windows.map((pixels) => pixels.reduce((sum, pixel) => sum + x[pixel], 0) / pixels.length);
  const [image, slope] = [runtime.tensor(x, { shape, device }), runtime.tensor(dy, { shape: pooled, device })];
  for (const [name, inputs, expected] of [
    ['MaxPool', [image], winners.map((pixel) => x[pixel])],
    ['AveragePool', [image], means],
    ['MaxPoolGrad', [slope, image], routed],
    ['AveragePoolGrad', [slope], shared],
  ]) {
    const [y] = runtime.call(name, inputs, name === 'AveragePoolGrad' ? { ...config, inputShape: shape } : config);
    t.deepEqual(y.shape, name.endsWith('Grad') ? shape : pooled);
    const wrong = (await y.read()).findIndex((value, i) => !(Math.abs(value - expected[i]) < 1e-5));
    t.is(wrong, -1, `${name} of [${shape}] with ${JSON.stringify(config)}`);
  }
}

const FIXED = [
  [[2, 3, 10], { window: [3], strides: [2], paddings: [1], ceilMode: true }],
  [[1, 5, 6, 9], { window: [3, 2], strides: [2, 2], ceilMode: true }],
  [[1, 2, 4, 5, 7], { window: [2, 3, 2], strides: [1, 2, 3], paddings: [1, 0, 0, 0, 2, 1], ceilMode: true }],
  [[1, 2, 8, 5, 9], { window: [4, 5, 4] }],
  [[1, 2, 150], { window: [70], strides: [30], paddings: [9, 0], ceilMode: true }],
];

for (const device of DEVICES) {
  test(`pools of one to three axes, and their gradients, agree with loops on ${device}`, async (t) => {
    for (const [shape, config] of FIXED) await checkPools(t, rt, device, shape, config);
  });
}

test('pools of random windows agree with loops on cpu', async (t) => {
  const random = seeded(1);
  for (let round = 0; round < 24; round++) {
    const window = range(1 + (round % 3)).map(() => random.int(1, 4));
    const config = {
      window,
      strides: window.map(() => random.int(1, 4)),
      paddings: [...window, ...window].map((size) => random.int(0, round % 2 ? size - 1 : 0)),
      ceilMode: random() < 0.5,
    };
    await checkPools(t, rt, 'cpu', [1, 5, ...window.map((size) => size + random.int(0, 9))], config);
  }
});

test("pools agree with loops on a plug-in's device", async (t) => {
  const traced = await createRuntime({ devices: ['cpu'], plugins: [tracingDevice] });
  await checkPools(t, traced, 'trace', ...FIXED[1]);
});

test("a pool's config must suit its axes", (t) => {
  const infer = (config) => () => rt.infer('MaxPool', [{ shape: [1, 1, 4, 4], dtype: 'float32' }], config);
  t.throws(infer({ window: [2] }), { code: 'SHAPE_MISMATCH', message: /\[batch, channels, length\]/ });
  t.throws(infer({ window: [2, 2], strides: [1] }), { code: 'BAD_CONFIG', message: /'strides' has 1/ });
  t.throws(infer({ window: [2, 2], paddings: [1, 1, 1] }), { code: 'BAD_CONFIG', message: /2 or 4 values/ });
  t.throws(infer({ window: [2, 2, 2, 2] }), { code: 'BAD_CONFIG' });
});
