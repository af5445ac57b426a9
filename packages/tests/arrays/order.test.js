import test from 'ava';
import { sizeOf } from 'opyard';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { DTYPES, assertHolds, assertRefused, dtypesFor, smallValues, tabulate, upload } from './host-array.js';
import { uploadAsView, valueOf, wildValues } from './host-array.js';

const isNan = (value) => Number(Number.isNaN(value));

function compare(a, b) {
  if (!Array.isArray(a)) return isNan(a) - isNan(b) || (a < b ? -1 : a > b ? 1 : 0);
  return isNan(a[0]) - isNan(b[0]) || isNan(a[1]) - isNan(b[1]) || compare(a[0], b[0]) || compare(a[1], b[1]);
}

/** Compares Sort and ArgSort with JavaScript's sort, which is stable. */
async function checkSorts(t, array, x, axis, options) {
  const { dtype, shape } = array;
  const [length, stride] = [shape.at(axis), sizeOf(shape.slice(axis).slice(1))];
  const [sorted, indices] = [dtype, 'int64'].map((type) => ({ dtype: type, shape, values: [...array.values] }));
  tabulate(dtype, shape, (index, first) => {
    if (index.at(axis) > 0) return;
    const line = tabulate(dtype, [length], (_, i) => array.values[first + i * stride]).values;
    const order = [...line.keys()].sort((a, b) => compare(line[a], line[b]));
    order.forEach((source, i) => {
      sorted.values[first + i * stride] = line[source];
      indices.values[first + i * stride] = BigInt(source);
    });
  });
  const label = `${dtype}[${shape}] along ${axis}`;
  await assertHolds(t, rt.call('Sort', [x], { axis }, options)[0], sorted, `Sort ${label}`);
  await assertHolds(t, rt.call('ArgSort', [x], { axis }, options)[0], indices, `ArgSort ${label}`);
}

for (const device of DEVICES) {
  // Past what one thread, or one workgroup, sorts alone.
  const longRow = device === 'cpu' ? 33_001 : 5001;

  test(`Sort and ArgSort are stable with NaN last, in every dtype, on ${device}`, async (t) => {
    const random = seeded(1);
    for (const dtype of dtypesFor(device, DTYPES, ['int8', 'float16', 'int64', 'float64', 'complex64'])) {
      for (const shape of [[3, 37], [2, 700], [dtype.startsWith('complex') ? 300 : longRow]]) {
        const array = wildValues(random, dtype, shape);
        await checkSorts(t, array, upload(array, device), -1);
      }
    }
  });

  test(`rows of lengths around every block size are sorted on ${device}`, async (t) => {
    const random = seeded(2);
    for (const length of [1, 2, 3, 5, 16, 17, 127, 128, 129, 513, 1025, 2047, 2048, 2049, 4097, 32_768, 32_769]) {
      const array = wildValues(random, 'float32', [Math.ceil(2500 / length) + 1, length]);
      await checkSorts(t, array, upload(array, device), 1);
    }
  });

  test(`keys that differ in few bits or none are sorted on ${device}`, async (t) => {
    const random = seeded(3);
    const kinds = [() => 5, () => random.int(-3, 3), () => random.int(-2000, 2000) * 4096, (_, i) => -i];
    for (const dtype of dtypesFor(device, ['int64', 'float32'], ['float32'])) {
      for (const [kind, length] of kinds.flatMap((each) => [300, longRow].map((n) => [each, n]))) {
        const array = tabulate(dtype, [length], (index, i) => valueOf(dtype, kind(index, i)));
        await checkSorts(t, array, upload(array, device), 0);
      }
    }
  });

  test(`any axis of any view is sorted on ${device}`, async (t) => {
    const random = seeded(4);
    for (const shape of [
      [5, 140, 3],
      [2, 1, 2, 3, 1, 2, 2, 3],
      [0, 4],
    ]) {
      const array = smallValues(random, 'float32', shape);
      for (const axis of [0, 1, -1]) await checkSorts(t, array, uploadAsView(random, array, device), axis);
    }
  });

  test(`the portable sort agrees on ${device}`, async (t) => {
    const array = wildValues(seeded(5), 'float32', [3, 301]);
    await checkSorts(t, array, upload(array, device), -1, { kernel: 'portable' });
  });

  test(`Sort orders subnormals, works in place and refuses a missing axis on ${device}`, async (t) => {
    const x = rt.tensor([2 ** -140, 0, -(2 ** -149), 2 ** -145, -0], { device });
    rt.create('Sort').calc([x], [x]);
    t.deepEqual(await x.toArray(), [-(2 ** -149), 0, -0, 2 ** -145, 2 ** -140]);
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Sort', [x], { axis: 1 });
    await assertRefused(t, 'OUT_OF_RANGE', device, 'ArgSort', [x.slice(0)]);
  });

  test(`a row of many blocks is sorted as a typed array sorts it on ${device}`, async (t) => {
    const random = seeded(6);
    const values = Float32Array.from({ length: (device === 'cpu' ? 2 ** 19 : 2 ** 21) + 77 }, () => random() - 0.3);
    const sorted = await rt.call('Sort', [rt.tensor(values, { device })])[0].read();
    t.is(
      values.sort().findIndex((value, i) => value !== sorted[i]),
      -1,
    );
  });

  test(`Unique gives each value once, and one NaN, on ${device}`, async (t) => {
    const random = seeded(7);
    for (const dtype of dtypesFor(device, DTYPES, ['float32'])) {
      const array = smallValues(random, dtype, [7, 31], 60);
      if (dtype.startsWith('float')) array.values.splice(3, 3, NaN, Infinity, NaN);
      const distinct = array.values.toSorted(compare).filter((value, i, all) => i === 0 || compare(value, all[i - 1]));
      for (const size of [undefined, 1, 300]) {
        const [values, count] = rt.call('Unique', [uploadAsView(random, array, device)], { size });
        await assertHolds(
          t,
          values,
          tabulate(dtype, [size ?? 217], ([i]) => distinct[i] ?? valueOf(dtype, 0)),
          dtype,
        );
        t.is(await count.toArray(), distinct.length);
      }
    }
    const [values, count] = rt.call('Unique', [rt.zeros([0, 3], { device })], { size: 2 });
    t.deepEqual([await values.toArray(), await count.toArray()], [[0, 0], 0]);
  });
}
