import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';

for (const device of DEVICES) {
  const tensor = (data, shape, dtype) => rt.tensor(data, { shape, dtype, device });
  const zeros = (...shape) => rt.zeros(shape, { device });
  const integers = (data, dtype = 'int32') => rt.tensor(data, { dtype, device });
  const values = async (...call) => Array.from(await rt.call(...call)[0].read());

  test(`large logits do not overflow, and -Infinity masks, on ${device}`, async (t) => {
    const logits = tensor([1e30, -Infinity, 1e30, -3000, -Infinity, -2000], [2, 3]);
    t.deepEqual(await values('Softmax', [logits]), [0.5, 0, 0.5, 0, 0, 1]);
    t.deepEqual(await values('SoftmaxCrossEntropy', [logits, integers([1, 0])]), [Infinity, 1000]);
    t.deepEqual(
      await values('SoftmaxCrossEntropyGrad', [tensor([2, 1]), logits, integers([0, 0])]),
      [-1, 0, 1, -1, 0, 1],
    );
    const [least, tiny, greatest] = await values('Sigmoid', [tensor([-Infinity, -80, 1e30])]);
    t.deepEqual([least, greatest], [0, 1]);
    t.true(Math.abs(tiny / Math.exp(-80) - 1) < 1e-5);
  });

  test(`a NaN, an infinity or a wholly masked row spoils only its own softmax on ${device}`, async (t) => {
    const logits = tensor([1, NaN, NaN, 1, Infinity, 1, -Infinity, -Infinity, 2, 2], [5, 2]);
    t.deepEqual(await values('Softmax', [logits]), [...Array(8).fill(NaN), 0.5, 0.5]);
    t.deepEqual((await values('SoftmaxCrossEntropy', [logits, integers([0, 1, 1, 0, 0])])).map(Number.isNaN), [
      true,
      true,
      true,
      true,
      false,
    ]);
  });

  test(`special values count wherever they are in a row of Softmax on ${device}`, async (t) => {
    const [rows, length] = [11, 11];
    const withDiagonal = (value, others) =>
      tensor(
        Array.from({ length: rows * length }, (_, i) => (i % (length + 1) ? others : value)),
        [rows, length],
      );
    for (const value of [NaN, Infinity])
      t.true((await values('Softmax', [withDiagonal(value, 1)])).every(Number.isNaN));
    for (const others of [-Infinity, -3e38, -200]) {
      t.deepEqual(await values('Softmax', [withDiagonal(3, others)]), Array.from(await withDiagonal(1, 0).read()));
    }
  });

  test(`Softmax and the cross-entropy's gradient are right for long rows and for many on ${device}`, async (t) => {
    for (const shape of [
      [3, 20_001],
      [5, 1003],
      [700, 9],
    ]) {
      const data = Float32Array.from({ length: shape[0] * shape[1] }, (_, i) => 5 * Math.sin(i));
      const found = await values('Softmax', [tensor(data, shape)]);
      const sums = Array.from({ length: shape[0] }, (_, row) =>
        data.subarray(row * shape[1], (row + 1) * shape[1]).reduce((sum, x) => sum + Math.exp(x), 0),
      );
      const share = (i) => Math.exp(data[i]) / sums[Math.floor(i / shape[1])];
      t.true(found.every((y, i) => Math.abs(y / share(i) - 1) < 1e-5));

      const last = shape[1] - 1;
      const [dy, labels] = [tensor(sums.map(() => 2)), integers(sums.map(() => last))];
      const gradient = await values('SoftmaxCrossEntropyGrad', [dy, tensor(data, shape), labels]);
      t.true(gradient.every((dx, i) => Math.abs(dx / (2 * (share(i) - (i % shape[1] === last))) - 1) < 1e-5));
    }
  });

  test(`a NaN passes through Relu and wins a pool on ${device}`, async (t) => {
    t.deepEqual(await values('Relu', [tensor([NaN, -Infinity, Infinity])]), [NaN, 0, Infinity]);
    const rows = [
      [1, NaN, 5, 5, -Infinity, -Infinity, 0, 1, NaN, 9],
      [NaN, 7, 5, 5, -Infinity, -Infinity, 1, NaN, 1, 2],
    ];
    const x = tensor([[rows]]);
    const config = { window: [2, 2] };
    t.deepEqual(await values('MaxPool', [x], config), [NaN, 5, -Infinity, NaN, NaN]);
    t.deepEqual(
      await values('MaxPoolGrad', [tensor([[[[1, 2, 3, 4, 5]]]]), x], config),
      [
        [0, 1, 2, 0, 3, 0, 0, 0, 5, 0],
        [0, 0, 0, 0, 0, 0, 0, 4, 0, 0],
      ].flat(),
    );
  });

  test(`padding is not counted by a pool on ${device}`, async (t) => {
    const x = tensor([-4, -2], [1, 1, 1, 2]);
    const config = { window: [2, 2], strides: [2, 1], paddings: [1, 1] };
    t.deepEqual(await values('MaxPool', [x], config), [-4, -2, -2]);
    t.deepEqual(await values('AveragePool', [x], config), [-4, -3, -2]);
  });

  test(`integers are pooled and convolved exactly on ${device}`, async (t) => {
    t.deepEqual(
      await values('MaxPool', [tensor([200, 3, 255, 7], [1, 1, 2, 2], 'uint8')], { window: [2, 1] }),
      [255, 7],
    );
    const x = tensor([2 ** 24 + 1, 2], [1, 1, 1, 2], 'int32');
    t.deepEqual(await values('Conv', [x, tensor([3, -1], [1, 1, 1, 2], 'int8')]), [3 * 2 ** 24 + 1]);
  });

  test(`a pool over a whole large image is accurate on ${device}`, async (t) => {
    const x = tensor(new Float32Array(400 * 500).fill(0.1).fill(3, -1), [1, 1, 400, 500]);
    const config = { window: [400, 500] };
    t.true(Math.abs((await values('AveragePool', [x], config))[0] - (0.1 + 2.9 / 200_000)) < 1e-6);
    t.deepEqual(await values('MaxPool', [x], config), [3]);
    t.is((await values('MaxPoolGrad', [tensor([[[[2]]]]), x], config)).indexOf(2), 199_999);
  });

  const context = { contextLength: 2, contextStart: 0 };
  const box = { value: 2 };
  const BAD_DATA = [
    ...[
      [0, 3],
      [-1, 0],
      [2n ** 32n, 0n],
    ].flatMap((labels) => [
      [
        'SoftmaxCrossEntropy',
        () => [zeros(2, 3), rt.tensor(labels, { dtype: labels[0] > 3 ? 'int64' : 'int32', device })],
        {},
        /label/,
      ],
      [
        'SoftmaxCrossEntropyGrad',
        () => [zeros(2), zeros(2, 3), rt.tensor(labels, { dtype: labels[0] > 3 ? 'int64' : 'int32', device })],
        {},
        /label/,
      ],
    ]),
    ...[[1, 4], [0, 3], [0, 2 ** 31 - 1], [0, 3, 2, 4], [0, -(2 ** 31), 4], [0]].flatMap((offsets) => [
      ['RowConv', () => [zeros(4, 2), integers(offsets), zeros(2, 2)], {}, /offsets/],
      ['RowConvGrad', () => [zeros(4, 2), zeros(4, 2), integers(offsets), zeros(2, 2)], {}, /offsets/],
      ['ContextProjection', () => [zeros(4, 2), integers(offsets)], context, /offsets/],
      ['ContextProjectionGrad', () => [zeros(4, 4), integers(offsets), zeros(1, 2)], context, /offsets/],
    ]),
    ...[
      [0, 1, 1, 1, 1, 1],
      [1, 1, 1, 4, 1, 1],
      [1, 1, 1, 1, 3, 2],
    ].flatMap((indices) =>
      ['ScaleSubRegion', 'ScaleSubRegionGrad'].map((name) => [
        name,
        () => [zeros(1, 2, 3, 4), integers([indices])],
        box,
        /box/,
      ]),
    ),
  ];

  test(`bad labels, offsets and boxes fail every output on ${device}`, async (t) => {
    for (const [name, inputsOf, config, message] of BAD_DATA) {
      const inputs = inputsOf();
      for (const output of rt.infer(name, inputs, config).keys()) {
        await t.throwsAsync(
          async () => rt.call(name, inputs, config)[output].read(),
          { code: 'OUT_OF_RANGE', message },
          name,
        );
      }
    }
  });

  if (device === 'cpu') {
    test('Softmax keeps its digits down to subnormal results on cpu', async (t) => {
      const logits = Array.from({ length: 881 }, (_, i) => -i / 8);
      const sum = logits.reduce((total, x) => total + Math.exp(x), 0);
      const found = await values('Softmax', [tensor(logits)]);
      t.true(found.every((y, i) => Math.abs(y - Math.exp(logits[i]) / sum) <= 6e-7 * y + 2 ** -149));
    });

    test('bad labels, offsets and boxes leave the outputs as they were on cpu', async (t) => {
      for (const [name, inputsOf, config, message] of BAD_DATA) {
        const inputs = inputsOf();
        const outputs = rt.infer(name, inputs, config).map(({ shape }) => zeros(...shape).add(7));
        t.throws(() => rt.calc(name, inputs, outputs, config), { code: 'OUT_OF_RANGE', message });
        for (const output of outputs) t.true((await output.read()).every((value) => value === 7));
      }
    });
  }
}

const spec = (...shape) => ({ shape, dtype: 'float32' });
const ints = (...shape) => ({ shape, dtype: 'int32' });
const image = spec(1, 4, 5, 5);

const REFUSED = [
  ['Conv', [spec(4, 5, 5), spec(2, 4, 3, 3)], {}, 'SHAPE_MISMATCH', /batch, channels/],
  ['Conv', [image, spec(2, 3, 3, 3)], {}, 'SHAPE_MISMATCH', /3 channels, not 4/],
  ['Conv', [image, spec(3, 2, 3, 3)], { groups: 2 }, 'SHAPE_MISMATCH', /do not divide/],
  ['Conv', [image, spec(2, 4, 3, 3)], { dilations: [3, 1] }, 'SHAPE_MISMATCH', /span 7x3/],
  ['Conv', [image, spec(2, 4, 3, 3)], { strides: [0, 1] }, 'BAD_CONFIG', /strides/],
  ['Conv', [image, spec(2, 4, 3, 3)], { paddings: [1, 1, 1] }, 'BAD_CONFIG', /top, left/],
  ['ConvGradInput', [image, spec(4, 4, 3, 3)], { inputShape: image.shape }, 'SHAPE_MISMATCH', /\[1,4,3,3\]/],
  ['ConvGradFilter', [image, image], { filterShape: [4, 4, 3, 3] }, 'SHAPE_MISMATCH', /\[1,4,3,3\]/],
  ['MaxPool', [image], { window: [6, 2] }, 'SHAPE_MISMATCH', /does not fit/],
  ['AveragePool', [image], { window: [2, 2], paddings: [0, 2] }, 'BAD_CONFIG', /less than the window/],
  ['MaxPoolGrad', [image, image], { window: [2, 2] }, 'SHAPE_MISMATCH', /\[1,4,2,2\]/],
  ['ReluGrad', [spec(3), spec(2, 3)], {}, 'SHAPE_MISMATCH', /'dy'/],
  ['Softmax', [spec(3)], { axis: 1 }, 'OUT_OF_RANGE', /xis/],
  ['Softmax', [ints(3)], {}, 'DTYPE_MISMATCH', /Cast/],
  ['SoftmaxCrossEntropy', [spec(2, 3), spec(2)], {}, 'DTYPE_MISMATCH', /integers/],
  ['SoftmaxCrossEntropy', [spec(2, 3), ints(3)], {}, 'SHAPE_MISMATCH', /'labels'/],
  ['CosSim', [spec(3, 4), spec(2, 4)], {}, 'SHAPE_MISMATCH', /'y'/],
  [
    'ContextProjection',
    [spec(3, 4), ints(2), spec(1, 4)],
    { contextLength: 3, contextStart: -1 },
    'SHAPE_MISMATCH',
    /at least 2 rows/,
  ],
  ['RowConv', [spec(3, 4), ints(0), spec(2, 4)], {}, 'SHAPE_MISMATCH', /'offsets'/],
  ['ScaleSubRegion', [image, ints(2, 6)], { value: 1 }, 'SHAPE_MISMATCH', /\[1,6\]/],
];

test('arguments that do not fit are refused with the cause', (t) => {
  for (const [name, inputs, config, code, message] of REFUSED) {
    t.throws(() => rt.infer(name, inputs, config), { code, message });
  }
});
