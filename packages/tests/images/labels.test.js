import test from 'ava';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { DEVICES } from '../support/runtime.js';
import { floodFill, placeOf, sizeOf, spiral } from './reference.js';
import { compute, randomImage } from './samples.js';

function randomMask(random, shape, density) {
  return { shape, dtype: 'bool', data: Uint8Array.from({ length: sizeOf(shape) }, () => Number(random() < density)) };
}

/** Each label's pixels, measured one by one. */
function measure(labels, { shape, data }, count) {
  const regions = Array.from({ length: count }, () => []);
  labels.forEach((label, i) => regions[label - 1]?.push(i));
  const mean = (pixels, valueOf) => pixels.reduce((sum, i) => sum + Number(valueOf(i)), 0) / pixels.length;
  const extreme = (pixels, sign) => pixels.map((i) => data[i]).reduce((a, b) => (b > a === sign > 0 ? b : a));
  return [
    regions.map((pixels) => BigInt(pixels.length)),
    regions.map((pixels) => mean(pixels, (i) => data[i])),
    regions.map((pixels) => extreme(pixels, -1)),
    regions.map((pixels) => extreme(pixels, 1)),
    regions.flatMap((pixels) => shape.map((_, axis) => mean(pixels, (i) => placeOf(i, shape)[axis]))),
  ];
}

for (const device of DEVICES) {
  async function labelled(t, mask, connectivity) {
    const [labels, [count]] = await compute(device, 'Label', [mask], { connectivity });
    const expected = floodFill(mask, connectivity);
    agree(t, labels, expected.labels, `[${mask.shape}] by ${connectivity}`);
    t.is(count, expected.count);
    return count;
  }

  test(`Label numbers random masks as a flood fill does on ${device}`, async (t) => {
    const random = seeded(1);
    const shapes = [
      [100],
      [1, 1],
      [70, 1],
      [40, 31],
      [33, 32],
      [150, 97],
      [3, 1, 40],
      [40, 5, 64],
      [50, 17, 35],
      [0, 3],
    ];
    for (const shape of shapes) {
      for (let connectivity = 1; connectivity <= shape.length; connectivity++) {
        for (const density of [0.1, 0.3, 0.6]) await labelled(t, randomMask(random, shape, density), connectivity);
      }
    }
  });

  test(`a one-pixel spiral is one object, and two once it is cut, on ${device}`, async (t) => {
    const side = 501;
    const mask = { shape: [side, side], dtype: 'bool', data: spiral(side) };
    t.true(Math.abs(mask.data.reduce((a, b) => a + b) / side ** 2 - 0.5) < 0.01);
    t.is(await labelled(t, mask, 1), 1);
    mask.data[200 * side + 250] = 0;
    t.is(await labelled(t, mask, 2), 2);
  });

  test(`a chessboard, a comb and a long line are labelled on ${device}`, async (t) => {
    const drawn = (shape, at) => ({
      shape,
      dtype: 'bool',
      data: Uint8Array.from({ length: sizeOf(shape) }, (_, i) => at(i)),
    });
    const board = drawn([201, 201], (i) => i % 2);
    t.is(await labelled(t, board, 1), 20_200);
    t.is(await labelled(t, board, 2), 1);
    // The teeth meet only in the last row.
    t.is(
      await labelled(
        t,
        drawn([300, 200], (i) => Number(i % 2 || i >= 299 * 200)),
        1,
      ),
      1,
    );
    t.is(
      await labelled(
        t,
        drawn([5000, 1], () => 1),
        1,
      ),
      1,
    );
  });

  test(`whatever is not zero is foreground on ${device}`, async (t) => {
    const mask = { shape: [1, 6], dtype: 'float32', data: [0.5, NaN, -0, -3, 0, 256] };
    t.deepEqual(await compute(device, 'Label', [mask]), [[1, 1, 0, 2, 0, 3], [3]]);
  });

  test(`LabelStatistics measures as a plain loop does on ${device}`, async (t) => {
    const random = seeded(2);
    for (const [shape, dtype, options] of [
      [[150, 90], 'float32'],
      [[150, 90], 'uint8'],
      [[9, 20, 21], 'int32'],
      [[70_000], 'uint32'],
      [[12, 13], 'int64'],
      [[5, 6, 7], 'float32', { kernel: 'portable' }],
    ]) {
      const { labels: data, count } = floodFill(randomMask(random, shape, shape.length === 1 ? 0.99 : 0.62));
      const image = randomImage(random, shape, dtype);
      const found = await compute(
        device,
        'LabelStatistics',
        [{ shape, dtype: 'int32', data }, image],
        { count },
        options,
      );
      const expected = measure(data, image, count);
      for (const column of [0, 2, 3]) t.deepEqual(found[column], expected[column], `${dtype}, output ${column}`);
      for (const column of [1, 4]) {
        const errors = found[column].map((value, i) => (value - expected[column][i]) / (expected[column][i] || 1));
        agree(
          t,
          errors,
          errors.map(() => 0),
          `${dtype}, output ${column}`,
          1e-7,
        );
      }
    }
  });

  test(`means survive cancellation, and have the same bits on every run, on ${device}`, async (t) => {
    const shape = [300, 200];
    const image = randomImage(seeded(3), shape);
    const labels = { shape, dtype: 'int32', data: image.data.map(() => 1) };
    const rest = image.data.slice(2).reduce((a, b) => a + b);
    image.data.splice(0, 2, 1e9, -1e9);
    const runs = await Promise.all(
      [1, 2, 3].map(() => compute(device, 'LabelStatistics', [labels, image], { count: 1 })),
    );
    t.true(Math.abs((runs[0][1][0] * sizeOf(shape)) / rest - 1) < 1e-7);
    t.deepEqual(runs.slice(1), [runs[0], runs[0]]);
  });

  test(`a missing region, NaN and infinities show in their own rows only on ${device}`, async (t) => {
    const labels = { shape: [8], dtype: 'uint8', data: [1, 1, 3, 3, 4, 4, 0, 5] };
    const image = { shape: [8], dtype: 'float32', data: [NaN, 2, Infinity, 1, -4, -2, NaN, 1e-30] };
    const tiny = Math.fround(1e-30);
    t.deepEqual(await compute(device, 'LabelStatistics', [labels, image], { count: 5 }), [
      [2n, 0n, 2n, 2n, 1n],
      [NaN, NaN, Infinity, -3, tiny],
      [NaN, 0, 1, -4, tiny],
      [NaN, 0, Infinity, -2, tiny],
      [0.5, NaN, 2.5, 4.5, 7],
    ]);
    const stray = compute(device, 'LabelStatistics', [labels, image], { count: 4 });
    await t.throwsAsync(stray, { code: 'OUT_OF_RANGE', message: /above 'count'/ });
    const nothing = { ...labels, data: labels.data.map(() => 0) };
    t.deepEqual(await compute(device, 'LabelStatistics', [nothing, image], { count: 0 }), [[], [], [], [], []]);
  });
}
