import test from 'ava';
import { BufferArgs, sizeOf } from 'opyard';
import { holds } from '../support/holds.js';
import { convolve, product } from '../support/plain-loops.js';
import { rt } from '../support/runtime.js';
import { elementsOf, sample, wholeNumbers } from './samples.js';

const PRODUCTS = [
  { sizes: [64, 48, 32] },
  { sizes: [67, 45, 131] },
  { sizes: [132, 36, 260], transposeA: true, transposeB: true },
  { sizes: [13, 5003, 17], transposeA: true },
  { sizes: [1400, 20, 1412] },
  { sizes: [1411, 19, 1399], transposeB: true },
  { sizes: [20, 12, 24], left: [7], right: [7] },
  { sizes: [20, 12, 24], left: [3, 1], right: [1, 2] },
  { sizes: [33, 21, 35], dtype: 'int16' },
  { sizes: [33, 21, 35], dtype: 'float16' },
];

for (const { sizes, left = [], right = [], dtype, ...config } of PRODUCTS) {
  test(`MatMul ${JSON.stringify({ sizes, left, right, dtype, ...config })} on gpu`, async (t) => {
    const [m, k, n] = sizes;
    const batch = left.map((length, axis) => Math.max(length, right[axis]));
    const operand = (stack, rows, columns, transposed, seed) => {
      const [x, data] = sample([...stack, ...(transposed ? [columns, rows] : [rows, columns])], seed, dtype);
      return [x, elementsOf((transposed ? x.T : x).broadcastTo([...batch, rows, columns]), data)];
    };
    const [[a, first], [b, second]] = [
      operand(left, m, k, config.transposeA, 1),
      operand(right, k, n, config.transposeB, 2),
    ];
    t.is(rt.explain('MatMul', [a, b], config).kernel, 'wgsl');
    await holds(t, rt.call('MatMul', [a, b], config)[0], product(first, second, [sizeOf(batch), ...sizes]));
  });
}

test('MatMul adds into a view, from reversed views, on gpu', async (t) => {
  const [[a, left], [b, right], [y, before]] = [sample([24, 16], 1), sample([16, 28], 2), sample([30, 24], 3)];
  const [first, second, target] = [a.slice([null, null, -1]), b.slice([null, null, -1]), y.slice([1, 29]).T];
  rt.create('MatMul').calc(new BufferArgs().addArg(first).addArg(second), new BufferArgs().addArg(target, 'add'));
  const added = product(elementsOf(first, left), elementsOf(second, right), [1, 24, 16, 28]);
  elementsOf(target, [...before.keys()]).forEach((place, i) => (before[place] += added[i]));
  await holds(t, y, before);
});

test('a complex MatMul on gpu', async (t) => {
  const sizes = [12, 9, 14];
  const [a, b] = [wholeNumbers(2 * 2 * 12 * 9, 1), wholeNumbers(2 * 9 * 14, 2)];
  const part = (data, which) => data.filter((_, i) => i % 2 === which);
  const times = (x, y) => product(part(a, x), part(b, y), [2, ...sizes], [1, 0]);
  const [rr, ii, ri, ir] = [times(0, 0), times(1, 1), times(0, 1), times(1, 0)];
  const inputs = [
    rt.tensor(a, { shape: [2, 12, 9], dtype: 'complex64', device: 'gpu' }),
    rt.tensor(b, { shape: [9, 14], dtype: 'complex64', device: 'gpu' }),
  ];
  await holds(
    t,
    rt.call('MatMul', inputs, {}, { kernel: 'wgsl-complex' })[0],
    [...rr].flatMap((_, i) => [rr[i] - ii[i], ri[i] + ir[i]]),
  );
});

const CONVOLUTIONS = {
  '3x3': { inputShape: [2, 9, 12, 12], filterShape: [20, 9, 3, 3], paddings: [1, 1] },
  '1x1': { inputShape: [3, 24, 6, 10], filterShape: [18, 24, 1, 1] },
  'strided 1x1': { inputShape: [2, 8, 7, 9], filterShape: [8, 8, 1, 1], strides: [2, 2] },
  'strided, dilated and grouped': {
    inputShape: [2, 12, 17, 15],
    filterShape: [14, 6, 3, 2],
    strides: [2, 3],
    dilations: [2, 1],
    paddings: [2, 0, 1, 3],
    groups: 2,
  },
  'many positions': { inputShape: [3, 16, 56, 52], filterShape: [16, 16, 2, 3], paddings: [1, 1] },
  'long sums': { inputShape: [2, 600, 5, 5], filterShape: [8, 600, 3, 3], strides: [2, 1] },
  'one channel': { inputShape: [40, 1, 14, 14], filterShape: [16, 1, 5, 5] },
  depthwise: { inputShape: [9, 6, 13, 11], filterShape: [6, 1, 3, 3], paddings: [1, 1], groups: 6 },
  'strided depthwise with a multiplier': {
    inputShape: [2, 3, 13, 11],
    filterShape: [6, 1, 3, 2],
    strides: [2, 2],
    dilations: [1, 2],
    groups: 3,
  },
};

for (const [name, { inputShape, filterShape, ...config }] of Object.entries(CONVOLUTIONS)) {
  test(`Conv and its gradients, ${name}, on gpu`, async (t) => {
    const [[x, images], [w, weights]] = [sample(inputShape, 1), sample(filterShape, 2)];
    const [y] = rt.call('Conv', [x, w], config, { kernel: 'wgsl' });
    const [dy, slopes] = sample(y.shape, 3);
    const settings = { strides: [1, 1], dilations: [1, 1], paddings: [0, 0], groups: 1, ...config };
    const expected = convolve({ x: images, w: weights, dy: slopes }, inputShape, filterShape, y.shape, settings);
    const [dx] = rt.call('ConvGradInput', [dy, w], { ...config, inputShape }, { kernel: 'wgsl' });
    const [dw] = rt.call('ConvGradFilter', [dy, x], { ...config, filterShape }, { kernel: 'wgsl' });
    for (const [label, tensor] of Object.entries({ y, dx, dw })) await holds(t, tensor, expected[label], label);
  });
}
