import test from 'ava';
import { BufferArgs, DTYPES, fromNdarray, toNdarray } from 'opyard';
import { toMatrix } from 'opyard/cpu';
import { DEVICES, rt } from '../support/runtime.js';

const specOf = ({ dtype, shape }) => `${dtype}[${shape}]`;

test('data gives the dtype and shape that suit it on cpu', (t) => {
  const cases = [
    [[[1, 2, 3]], 'float32[1,3]'],
    [[1n, 2], 'int64[2]'],
    [[true, false], 'bool[2]'],
    [7, 'float32[]'],
    [[], 'float32[0]'],
    [[[], []], 'float32[2,0]'],
    [new Uint16Array(3), 'uint16[3]'],
    [new Uint8ClampedArray(4), 'uint8[4]'],
    [Buffer.from('ab'), 'uint8[2]'],
  ];
  for (const [data, spec] of cases) t.is(specOf(rt.tensor(data)), spec);
  t.is(rt.tensor(1).device, 'cpu');
});

test('bad data and options are refused with the place and the fix on cpu', (t) => {
  const cycle = [];
  cycle.push(cycle);
  const cases = [
    [() => rt.tensor([[1, 2], [3]]), 'SHAPE_MISMATCH', /data\[1\] is an array of 1/],
    [() => rt.tensor([1, '2']), 'BAD_ARGUMENT', /data\[1\] is '2'/],
    [() => rt.tensor(undefined), 'BAD_ARGUMENT', /undefined/],
    [() => rt.tensor(cycle), 'SHAPE_MISMATCH', /data\[0\]/],
    [() => rt.tensor([1, 2, 3], { shape: [2, 2] }), 'SHAPE_MISMATCH', /holds 4 values, but the data has 3/],
    [() => rt.tensor([300], { dtype: 'uint8' }), 'OUT_OF_RANGE', /300 does not fit uint8/],
    [() => rt.tensor([1], { dtype: 'flaot32' }), 'BAD_ARGUMENT', /Did you mean 'float32'/],
    [() => rt.tensor([1], { devcie: 'gpu' }), 'BAD_ARGUMENT', /Did you mean 'device'/],
    [() => rt.tensor([1], { device: 'tpu' }), 'NO_DEVICE', /'tpu'.*cpu/],
    [() => rt.tensor([1], [1]), 'BAD_ARGUMENT', /Options are/],
    [() => rt.zeros([2, -1]), 'BAD_ARGUMENT', /\[2,-1\]/],
    [() => rt.zeros(3), 'BAD_ARGUMENT', /A shape is an array/],
    [() => rt.zeros(Array.from({ length: 17 }, () => 1)), 'LIMIT', /16 axes/],
    [() => rt.tensor(1).broadcastTo([2 ** 30, 2 ** 30]), 'LIMIT', /2\^53/],
  ];
  for (const [make, code, message] of cases) t.throws(make, { name: 'OpyardError', code, message });
});

for (const device of DEVICES) {
  test(`every dtype round-trips, starts as zeros and moves between devices on ${device}`, async (t) => {
    for (const dtype of DTYPES) {
      const values =
        dtype === 'bool' ? [1, 0, 0, 1, 1] : dtype.startsWith('complex') ? [1, 2, 0, 4, 5, 6] : [1, 2, 0, 100, 5];
      const x = rt.tensor(values, { dtype, device });
      t.deepEqual(Array.from(await x.read(), Number), values, dtype);
      t.false((await rt.zeros([3], { dtype, device }).read()).some(Boolean), dtype);
      for (const other of DEVICES) {
        const moved = await x.to(other);
        t.deepEqual([moved.device, specOf(moved), await moved.read()], [other, specOf(x), await x.read()]);
        t.false(moved.sharesStorage(x));
      }
    }
  });

  test(`a tensor copies its data, and converts it as Cast does, on ${device}`, async (t) => {
    const data = Float64Array.of(1.9, -3.9, 1e10, NaN);
    const x = rt.tensor(data, { dtype: 'int16', device });
    data.fill(0);
    t.deepEqual(await x.read(), Int16Array.of(1, -3, 32767, 0));
    t.deepEqual(await x.read(new Uint8Array(4)), Uint8Array.of(1, 253, 255, 0));
    t.deepEqual(await x.read(new BigInt64Array(4)), BigInt64Array.of(1n, -3n, 32767n, 0n));
    await t.throwsAsync(x.read(new Int16Array(3)), { code: 'SHAPE_MISMATCH' });
    await t.throwsAsync(x.read([]), { code: 'BAD_ARGUMENT' });
  });

  test(`toArray nests, with a bare value for shape [], on ${device}`, async (t) => {
    const nested = (data, dtype) => rt.tensor(data, { dtype, device }).toArray();
    t.is(await nested(2.5), 2.5);
    t.deepEqual(await nested([[true], [false]]), [[true], [false]]);
    t.deepEqual(await nested([2n ** 62n + 1n]), [2n ** 62n + 1n]);
    t.deepEqual(
      await nested(
        [
          [1, 2],
          [3, 4],
        ],
        'complex64',
      ),
      [
        [1, 2],
        [3, 4],
      ],
    );
    t.deepEqual(await nested([0.1], 'float16'), [0.0999755859375]);
    await t.throwsAsync(
      rt
        .tensor(0, { device })
        .broadcastTo([2 ** 27])
        .toArray(),
      { code: 'LIMIT' },
    );
  });

  test(`order 'F' is column-major for flat data, and only the storage for nested data, on ${device}`, async (t) => {
    const rows = [
      [1, 2, 3],
      [4, 5, 6],
    ];
    const flat = rt.tensor(Float32Array.of(1, 4, 2, 5, 3, 6), { shape: [2, 3], order: 'F', device });
    for (const x of [flat, rt.tensor(rows, { order: 'F', device })]) {
      t.deepEqual([x.strides, await x.toArray()], [[1, 2], rows]);
      t.deepEqual(await x.T.view().toArray(), [1, 4, 2, 5, 3, 6]);
      for (const other of DEVICES) t.deepEqual(await (await x.to(other)).toArray(), rows);
      x.write([6, 5, 4, 3, 2, 1]);
      t.deepEqual(await x.slice(0).toArray(), [6, 5, 4]);
    }
  });

  test(`write and writeAsync overwrite exactly the elements of a view on ${device}`, async (t) => {
    for (const method of ['write', 'writeAsync']) {
      const x = rt.tensor(new Uint8Array(9).fill(9), { device });
      await x.slice([1, 4])[method]([1, 2, 3]);
      await x.slice([null, 4, -2])[method](Float32Array.of(7, 8));
      await t.throwsAsync(async () => x[method]([1, 2]), { code: 'SHAPE_MISMATCH' });
      await t.throwsAsync(async () => x.slice(0).broadcastTo([2])[method]([1, 2]), { code: 'BAD_ARGUMENT' });
      t.deepEqual(await x.toArray(), [9, 1, 2, 3, 9, 9, 8, 9, 7]);
    }
    t.throws(
      () =>
        rt.zeros([2, 3], { device }).write([
          [1, 2],
          [3, 4],
          [5, 6],
        ]),
      { code: 'SHAPE_MISMATCH' },
    );
  });

  test(`methods call the Functions of their names on ${device}`, async (t) => {
    const x = rt.tensor(
      [
        [1, 2],
        [3, 5],
      ],
      { device },
    );
    const results = [
      x.add(3).slice(1),
      x.subtract(x.T).slice(0),
      x.multiply(2).divide(4).slice(0),
      x.mean({ axis: 0 }),
    ];
    t.deepEqual(await Promise.all(results.map((y) => y.toArray())), [
      [6, 8],
      [0, -1],
      [0.5, 1],
      [2, 3.5],
    ]);
    t.deepEqual(await x.max({ axis: [0, 1], keepDims: true }).toArray(), [[5]]);
    t.deepEqual(await x.cast('int32').read(), Int32Array.of(1, 2, 3, 5));
    t.deepEqual(await x.divide(2).sum({ axis: 0, out: new Int8Array(2) }), Int8Array.of(2, 3));
  });

  test(`an ndarray of any strides converts both ways on ${device}`, async (t) => {
    const data = Int16Array.from({ length: 12 }, (_, i) => i);
    const convert = (array, options) => fromNdarray(rt, { data, ...array }, { device, ...options });
    t.deepEqual(await convert({ shape: [2, 2], offset: 3 }).toArray(), [
      [3, 4],
      [5, 6],
    ]);
    t.deepEqual(await convert({ shape: [2, 2], stride: [0, 5], offset: 1 }).toArray(), [
      [1, 6],
      [1, 6],
    ]);
    t.deepEqual(await convert({ data: [1, 2, 3, 4], shape: [2, 2] }, { order: 'F' }).toArray(), [
      [1, 2],
      [3, 4],
    ]);
    t.deepEqual(convert({ shape: [0, 2], stride: [1, 3] }).shape, [0, 2]);
    const flipped = convert({ shape: [2, 3], stride: [-1, 4], offset: 2 });
    t.deepEqual(await toNdarray(flipped.T), {
      data: Int16Array.of(2, 1, 6, 5, 10, 9),
      shape: [3, 2],
      stride: [2, 1],
      offset: 0,
    });

    t.throws(() => convert({ shape: [2, 3], stride: [10, 1] }), { code: 'OUT_OF_RANGE', message: /0 to 12/ });
    t.throws(() => convert({ shape: [2], stride: [-1] }), { code: 'OUT_OF_RANGE' });
    t.throws(() => convert({ shape: [2], stride: [1, 1] }), { code: 'BAD_ARGUMENT' });
    t.throws(() => fromNdarray(rt, [1, 2]), { code: 'BAD_ARGUMENT' });
    await t.throwsAsync(toNdarray(rt.zeros([1], { dtype: 'complex64', device })), { code: 'DTYPE_MISMATCH' });
  });
}

test("a CpuMatrix is the tensor's own memory, and toMatrix is a copy, on cpu", async (t) => {
  const x = rt.tensor([
    [1, 2, 3],
    [4, 5, 6],
  ]);
  const [shared, copy] = [BufferArgs.from([x.T]).at(0).matrix('cpu'), toMatrix(x)];
  shared.set(2, 0, 30);
  t.deepEqual(await x.slice(0).toArray(), [1, 2, 30]);
  rt.calc('Add', [x, 1], [x]);
  t.deepEqual(
    [shared.getColumn(1), copy.getRow(1)],
    [
      [5, 6, 7],
      [4, 5, 6],
    ],
  );
  t.throws(
    () =>
      BufferArgs.from([x.slice(0)])
        .at(0)
        .matrix('cpu'),
    { code: 'SHAPE_MISMATCH' },
  );
  t.throws(
    () =>
      BufferArgs.from([x.cast('int64')])
        .at(0)
        .matrix('cpu'),
    { code: 'DTYPE_MISMATCH' },
  );
});

test('read and array take the dtype that the caller expects, and refuse another, on cpu', async (t) => {
  const x = rt.tensor([1.5, -2], { dtype: 'float16' });
  t.deepEqual(await x.read('float16'), Float32Array.of(1.5, -2));
  await t.throwsAsync(x.read('float32'), { code: 'DTYPE_MISMATCH', message: /float16\[2\], not float32/ });
  await t.throwsAsync(x.read('half'), { code: 'BAD_ARGUMENT' });
  const args = BufferArgs.from([null, x]);
  t.deepEqual([args.length, args[0]], [2, null]);
  t.deepEqual(args[1].array('cpu', 'float16'), Uint16Array.of(0x3e00, 0xc000));
  t.throws(() => args[1].array('cpu', 'uint16'), { code: 'DTYPE_MISMATCH' });
});
