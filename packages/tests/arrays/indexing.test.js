import test from 'ava';
import { BufferArgs, createRuntime } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { DTYPES, INTEGERS, assertHolds, assertRefused, at, dtypesFor, flatOf, smallValues } from './host-array.js';
import { less, tabulate, upload, uploadAsView, valueOf, wildValues } from './host-array.js';

function randomIndices(random, shape, length, dtype = 'int32') {
  return tabulate(dtype, shape, () => valueOf(dtype, random.int(dtype.startsWith('u') ? 0 : -length, length - 1)));
}

/** The index in x that an index of Take's result reads. */
function sourceOf(x, indices, axis, index) {
  const position = Number(at(indices, index.slice(axis, axis + indices.shape.length)));
  return index.toSpliced(axis, indices.shape.length, position < 0 ? position + x.shape[axis] : position);
}

const COMBINE = {
  assign: (_, b) => b,
  add(a, b, dtype) {
    if (Array.isArray(a)) return [a[0] + b[0], a[1] + b[1]];
    if (dtype === 'bool') return a | b;
    if (dtype === 'int8') return ((a + b) << 24) >> 24;
    return dtype === 'uint8' ? (a + b) & 255 : a + b;
  },
  min: (a, b) => (less(b, a) ? b : a),
  max: (a, b) => (less(a, b) ? b : a),
};

function scattered(x, indices, updates, { axis, combine }) {
  const values = [...x.values];
  tabulate(x.dtype, updates.shape, (index, flat) => {
    const place = flatOf(x.shape, sourceOf(x, indices, axis, index));
    values[place] = COMBINE[combine](values[place], updates.values[flat], x.dtype);
  });
  return { ...x, values };
}

/** The shape of x, an axis of it, and the shape of the indices. */
const SELECTIONS = [
  [[50], 0, [333]],
  [[9, 37], 0, [2, 11]],
  [[3, 300, 4], 1, [40]],
  [[4, 5, 6], 2, []],
  [[2, 1, 3, 2, 1, 2, 2, 3], 2, [4]],
  [[5, 0], 0, [3]],
  [[5, 2], 0, [0]],
];

for (const device of DEVICES) {
  test(`Take reads what a loop reads on ${device}`, async (t) => {
    const random = seeded(1);
    for (const dtype of dtypesFor(device, DTYPES, ['uint8', 'float32'])) {
      for (const [shape, axis, indexShape] of SELECTIONS) {
        const x = wildValues(random, dtype, shape);
        const indexType = random.pick(dtypesFor(device, INTEGERS, ['int64']));
        const indices = randomIndices(random, indexShape, Math.min(100, shape[axis]), indexType);
        const expected = tabulate(dtype, shape.toSpliced(axis, 1, ...indexShape), (i) =>
          at(x, sourceOf(x, indices, axis, i)),
        );
        for (const tensor of [upload(x, device), uploadAsView(random, x, device)]) {
          const [y] = rt.call('Take', [tensor, uploadAsView(random, indices, device)], { axis });
          await assertHolds(t, y, expected, `${dtype}[${shape}]`);
        }
      }
    }
    t.is(await rt.call('Take', [rt.tensor([4, 5, 6], { device }), -1])[0].toArray(), 6);
  });

  for (const combine of Object.keys(COMBINE)) {
    test(`Scatter with ${combine} updates what a loop updates on ${device}`, async (t) => {
      const random = seeded(2);
      const onGpu = { assign: ['int16'], add: ['float32'], min: ['int64'], max: ['float16'] }[combine];
      for (const dtype of dtypesFor(device, DTYPES, onGpu)) {
        for (const [shape, axis, indexShape] of SELECTIONS) {
          const indices = randomIndices(random, indexShape, shape[axis]);
          const [x, updates] = [shape, shape.toSpliced(axis, 1, ...indexShape)].map((each) =>
            smallValues(random, dtype, each),
          );
          const inputs = [x, indices, updates].map((array) =>
            dtype === 'float32' ? uploadAsView(random, array, device) : upload(array, device),
          );
          const expected = scattered(x, indices, updates, { axis, combine });
          await assertHolds(t, rt.call('Scatter', inputs, { axis, combine })[0], expected, `${dtype}[${shape}]`);
        }
      }
    });
  }

  test(`Scatter in place changes only the rows of a view that it names on ${device}`, async (t) => {
    const random = seeded(5);
    const onGpu = ['uint8', 'float16', 'float32', 'int64'];
    for (const dtype of dtypesFor(device, DTYPES, onGpu)) {
      const combines = device === 'cpu' || dtype === 'float16' ? Object.keys(COMBINE) : ['assign'];
      for (const [shape, axis, count] of [
        [[3, 40, 5], 1, 12],
        [[40, 3], 0, 1],
        [[2, 3, 40], 2, 7],
      ]) {
        const indices = tabulate('int32', [count], () => random.pick([0, 7, 8, 39, -1]));
        const [x, updates] = [shape, shape.with(axis, count)].map((each) => smallValues(random, dtype, each));
        for (const combine of combines) {
          const config = { axis, combine };
          const scatter = (y) =>
            rt.create('Scatter', config).calc([y, upload(indices, device), upload(updates, device)], [y]);
          const view = uploadAsView(random, x, device);
          scatter(view);
          await assertHolds(t, view, scattered(x, indices, updates, config), `${dtype}[${shape}] ${combine}`);

          // The rows of the view end early, so -1 is not the last row of the whole.
          const whole = smallValues(random, dtype, shape.with(axis, 45));
          const tensor = upload(whole, device);
          scatter(tensor.slice(...shape.map((length) => [0, length])));
          const inView = { ...indices, values: indices.values.map((index) => (index + 40) % 40) };
          await assertHolds(t, tensor, scattered(whole, inView, updates, config), `part of ${dtype} ${combine}`);
        }
      }
    }
  });

  test(`Scatter in place allocates as little for a long cache as for a short one on ${device}`, async (t) => {
    const own = await createRuntime({ devices: [device] });
    const memory = own.device(device);
    const allocate = memory.allocate.bind(memory);
    let largest = 0;
    memory.allocate = (bytes, ...rest) => ((largest = Math.max(largest, bytes)), allocate(bytes, ...rest));
    const cache = own.zeros([2, 4096, 8], { dtype: 'float16', device });
    t.is(largest, 2 * cache.size);
    largest = 0;
    const [row, at] = [own.tensor([1, 2], { shape: [2, 1, 1], device }), own.tensor([70], { dtype: 'int32', device })];
    const used = cache.slice(null, [0, 4000]);
    for (const combine of ['assign', 'add']) own.create('Scatter', { axis: 1, combine }).calc([used, at, row], [used]);
    t.true(largest < 4096, `${largest} bytes`);
    t.deepEqual(await cache.slice(null, [69, 72], 7).toArray(), [
      [0, 2, 0],
      [0, 4, 0],
    ]);
    await own.dispose();
  });

  test(`Scatter takes very many updates of one position, in every kernel, on ${device}`, async (t) => {
    const random = seeded(3);
    const x = smallValues(random, 'float32', [70_000, 2]);
    const indices = tabulate('int32', [70_001], () =>
      random() < 0.9 ? random.pick([3, 69_999, 69_999]) : random.int(0, 99),
    );
    const updates = smallValues(random, 'float32', [70_001, 2]);
    const inputs = [x, indices, updates].map((array) => upload(array, device));
    for (const combine of ['assign', 'add']) {
      const expected = scattered(x, indices, updates, { axis: 0, combine });
      for (const kernel of [undefined, 'portable']) {
        await assertHolds(t, rt.call('Scatter', inputs, { combine }, { kernel })[0], expected, `${combine} ${kernel}`);
      }
    }
  });

  test(`an embedding's gradient has the same bits on every run on ${device}`, async (t) => {
    const random = seeded(4);
    const x = tabulate('float32', [300, 96], () => 0);
    const indices = tabulate('int32', [3000], () => Math.floor(300 * random() ** 4));
    const updates = tabulate('float32', [3000, 96], () => Math.fround(random() - 0.5));
    const inputs = [x, indices, updates].map((array) => upload(array, device));
    const [first, second] = [0, 1].map(() => rt.call('Scatter', inputs, { combine: 'add' })[0]);
    await assertHolds(t, first, scattered(x, indices, updates, { axis: 0, combine: 'add' }), 'sums', 1e-4);
    const [a, b] = [await first.read(), await second.read()];
    t.true(a.every((value, i) => value === b[i]));
  });

  test(`Scatter broadcasts its updates, lets a NaN win and works in place on ${device}`, async (t) => {
    const [x, indices] = [rt.tensor([1, 2, 3], { device }), rt.tensor([2, 0, 2], { dtype: 'int32', device })];
    t.deepEqual(await rt.call('Scatter', [x, indices, 0.5], { combine: 'add' })[0].toArray(), [1.5, 2, 4]);
    const withNaN = rt.tensor([NaN, 5, 9], { device });
    t.deepEqual(await rt.call('Scatter', [x, indices, withNaN], { combine: 'max' })[0].toArray(), [5, 2, NaN]);
    rt.create('Scatter', { combine: 'add' }).calc(new BufferArgs().addArg(x).addArg(indices).addArg(x), [x]);
    t.deepEqual(await x.toArray(), [3, 2, 7]);
  });

  test(`an index outside the axis is named in an OUT_OF_RANGE, however it would wrap, on ${device}`, async (t) => {
    const assertNamed = (index, name, args) =>
      t.throwsAsync(async () => rt.call(name, args)[0].read(), {
        code: 'OUT_OF_RANGE',
        message: new RegExp(`The index ${index} is outside an axis of length 3\\. Use -3 to 2`),
      });
    const x = rt.tensor([1, 2, 3], { device });
    const outside = {
      int32: [3, -4, 2 ** 31 - 1, -(2 ** 31)],
      uint8: [255],
      int64: [2n ** 32n, -(2n ** 32n)],
      uint64: [2n ** 64n - 1n],
    };
    for (const [dtype, values] of Object.entries(outside)) {
      for (const value of values) {
        const indices = upload({ dtype, shape: [2], values: [valueOf(dtype, 0), value] }, device);
        await assertNamed(value, 'Take', [x, indices]);
        await assertNamed(value, 'Scatter', [x, indices, 9]);
      }
    }
    const backwards = rt.tensor([0, -7, 1], { dtype: 'int16', device }).slice([null, null, -1]);
    await assertNamed(-7, 'Take', [rt.zeros([3, 4], { device }), backwards]);
    await assertNamed(5, 'Take', [x, 5]);
    t.deepEqual(await x.toArray(), [1, 2, 3]);
  });

  test(`Take and Scatter refuse arguments that do not fit on ${device}`, async (t) => {
    const [x, indices] = [rt.zeros([3], { device }), rt.zeros([2], { dtype: 'int32', device })];
    await assertRefused(t, 'DTYPE_MISMATCH', device, 'Take', [x, x]);
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Take', [x.slice([0, 0]), indices]);
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Take', [x, indices], { axis: 1 });
    await assertRefused(t, 'SHAPE_MISMATCH', device, 'Scatter', [x, indices, x]);
    await assertRefused(t, 'DTYPE_MISMATCH', device, 'Scatter', [indices, indices, 0.5]);
  });

  test(`NonZero lists indices in row-major order, cut or padded, on ${device}`, async (t) => {
    const random = seeded(5);
    const shapes = [[], [0, 3], [15], [40_003], [3, 4, 5], [2, 1, 2, 2, 1, 2, 1, 3]];
    for (const [dtype, shape] of dtypesFor(device, DTYPES, ['bool', 'float32']).flatMap((each) =>
      shapes.map((s) => [each, s]),
    )) {
      if (shape[0] > 100 && dtype !== 'bool') continue;
      const x = smallValues(random, dtype, shape, 1);
      const indices = tabulate('', shape, (index) => [...index]).values;
      const found = indices.filter((_, i) => [x.values[i]].flat().some((part) => Number(part) !== 0));
      for (const size of [undefined, 5]) {
        const [rows, count] = rt.call('NonZero', [uploadAsView(random, x, device)], { size });
        const expected = tabulate('int64', [size ?? indices.length, shape.length], ([k, axis]) =>
          BigInt(found[k]?.[axis] ?? 0),
        );
        await assertHolds(t, rows, expected, `${dtype}[${shape}]`);
        t.is(await count.toArray(), found.length);
      }
    }
    const [rows, count] = rt.call('NonZero', [rt.tensor([0, NaN, -0, 2 ** -149], { device })], { size: 3 });
    t.deepEqual([await rows.toArray(), await count.toArray()], [[[1n], [3n], [0n]], 2]);
  });
}

test('a bad index leaves the output as it was on cpu', async (t) => {
  const [x, y] = [rt.tensor([1, 2]), rt.tensor([7, 8])];
  const indices = rt.tensor([0, 2], { dtype: 'int32' });
  t.throws(() => rt.create('Take').calc([x, indices], [y]), { code: 'OUT_OF_RANGE' });
  t.throws(() => rt.create('Scatter').calc([x, indices, x], [y]), { code: 'OUT_OF_RANGE' });
  t.deepEqual(await y.toArray(), [7, 8]);
});
