import test from 'ava';
import { DEVICES, rt } from '../support/runtime.js';
import { DTYPES, assertHolds, assertRefused, dtypesFor, tabulate, valueOf } from './host-array.js';

for (const device of DEVICES) {
  const make = (name, config) => rt.call(name, [], config, { device })[0];

  test(`Full fills any shape on ${device}`, async (t) => {
    for (const dtype of dtypesFor(device, DTYPES)) {
      for (const shape of [[], [0, 2], [3, 43]]) {
        await assertHolds(
          t,
          make('Full', { shape, dtype, value: 7 }),
          tabulate(dtype, shape, () => valueOf(dtype, 7)),
          dtype,
        );
      }
    }
    for (const value of [-0, NaN, -Infinity]) t.is(await make('Full', { shape: [], value }).toArray(), value);
    t.is(await make('Full', { shape: [], dtype: 'uint64', value: 2n ** 64n - 1n }).toArray(), 2n ** 64n - 1n);
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Full', [], { shape: [1], dtype: 'int8', value: 128 });
  });

  test(`Arange counts up and down on ${device}`, async (t) => {
    for (const dtype of dtypesFor(device, DTYPES.slice(1))) {
      for (const [start, stop, step] of [
        [0, 127, 1],
        [120, 3, -7],
        [5, 5, 1],
        [5, 0, 2],
        [0, 10, 300],
      ]) {
        const length = Math.max(0, Math.ceil((stop - start) / step));
        const expected = tabulate(dtype, [length], ([i]) => valueOf(dtype, start + i * step));
        await assertHolds(
          t,
          make('Arange', { start, stop, step, dtype }),
          expected,
          `${dtype} ${start}:${stop}:${step}`,
        );
      }
    }
  });

  test(`Arange is exact past 2^53 and takes fractions on ${device}`, async (t) => {
    const start = 2n ** 62n + 1n;
    t.deepEqual(await make('Arange', { start, stop: start + 4n, step: 3, dtype: 'int64' }).toArray(), [
      start,
      start + 3n,
    ]);
    t.deepEqual(await make('Arange', { start: -100, stop: 101, step: 200, dtype: 'int8' }).toArray(), [-100, 100]);
    t.deepEqual(await make('Arange', { stop: 0.35, step: 0.1, dtype: 'float64' }).toArray(), [0, 0.1, 0.2, 3 * 0.1]);
    await assertRefused(t, 'BAD_CONFIG', device, 'Arange', [], { stop: 3, step: 0 });
    await assertRefused(t, 'BAD_CONFIG', device, 'Arange', [], { stop: Infinity });
    await assertRefused(t, 'OUT_OF_RANGE', device, 'Arange', [], { stop: 257, dtype: 'uint8' });
  });
}
