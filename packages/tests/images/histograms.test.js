import test from 'ava';
import { seeded } from '../support/random.js';
import { DEVICES } from '../support/runtime.js';
import { compute, randomImage } from './samples.js';

const line = (data, dtype = 'float32') => ({ shape: [data.length], dtype, data });

/** Counts by comparing with each edge, rounded to the image's dtype as NumPy rounds it. */
function histogram({ data, dtype }, bins, [low, high]) {
  const rounded = dtype === 'float32' ? Math.fround : Number;
  const edges = Array.from({ length: bins }, (_, i) => rounded(i * ((high - low) / bins) + low));
  const counts = edges.map(() => 0n);
  for (const value of data) {
    if (value >= edges[0] && value <= rounded(high)) counts[edges.findLastIndex((edge) => edge <= value)]++;
  }
  return counts;
}

/** Tries every value of an integer image as the threshold. */
function otsu(data) {
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  const candidates = [...new Set(data)].sort((a, b) => a - b).slice(0, -1);
  const variances = candidates.map((threshold) => {
    const [dark, bright] = [data.filter((value) => value <= threshold), data.filter((value) => value > threshold)];
    return dark.length * bright.length * (mean(dark) - mean(bright)) ** 2;
  });
  return candidates[variances.indexOf(Math.max(...variances))];
}

for (const device of DEVICES) {
  const result = async (name, image, config) => (await compute(device, name, [image], config))[0];

  test(`Histogram counts as a search of the edges does on ${device}`, async (t) => {
    for (const [dtype, shape, bins, range] of [
      ['float32', [3, 130, 170], 37, [-80.1, 55.3]],
      ['float32', [40, 50], 6000, [-100, 100]],
      ['uint8', [31, 33], 7, [10.5, 200]],
      ['uint8', [31, 33], 256, [0, 3]],
      ['int32', [31, 33], 10, [-1e9, 2e9]],
    ]) {
      const image = randomImage(seeded(bins), shape, dtype);
      t.deepEqual(await result('Histogram', image, { bins, range }), histogram(image, bins, range), `${dtype} ${bins}`);
    }
  });

  test(`a value on an edge counts in the bin above it, and one just under in the bin below, on ${device}`, async (t) => {
    const edges = Array.from({ length: 31 }, (_, i) => Math.fround(i * (3 / 30) + 1));
    const image = line([...edges, ...edges.map((edge) => Math.fround(edge * (1 - 2 ** -24))), NaN, Infinity]);
    const expected = Array.from({ length: 30 }, (_, bin) => (bin === 29 ? 3n : 2n));
    t.deepEqual(await result('Histogram', image, { bins: 30, range: [1, 4] }), expected);
  });

  test(`the range is the image's own, widened if it is flat, on ${device}`, async (t) => {
    t.deepEqual(await result('Histogram', line([5, -1, 2, 2, 3]), { bins: 3 }), [1n, 2n, 2n]);
    t.deepEqual(await result('Histogram', line(Array(40_000).fill(7)), { bins: 3 }), [0n, 40_000n, 0n]);
    t.deepEqual(await result('Histogram', line([]), { bins: 2 }), [0n, 0n]);
    await t.throwsAsync(result('Histogram', line([1, NaN]), { bins: 3 }), { code: 'OUT_OF_RANGE', message: /NaN/ });
  });

  test(`OtsuThreshold is the best of all splits of an integer image on ${device}`, async (t) => {
    const random = seeded(3);
    for (const [dtype, low, spread] of [
      ['uint8', 5, 100],
      ['int16', -30_000, 25_000],
      ...(device === 'cpu' ? [['int32', -(2 ** 31), 300]] : []),
    ]) {
      const data = Array.from({ length: 500 }, () => low + random.int(0, spread) + (random() < 0.3 ? spread : 0));
      t.deepEqual(await result('OtsuThreshold', line(data, dtype)), [otsu(data)], dtype);
    }
    t.deepEqual(await result('OtsuThreshold', line([9, 9], 'uint8')), [9]);
    await t.throwsAsync(result('OtsuThreshold', line([0, 2 ** 30], 'int32')), {
      code: 'OUT_OF_RANGE',
      message: /span/,
    });
  });

  test(`for floats it is the centre of one of 256 bins on ${device}`, async (t) => {
    const random = seeded(4);
    const bins = [0, 255, ...Array.from({ length: 500 }, () => random.int(0, 90) + (random() < 0.4 ? 150 : 0))];
    const values = bins.map((bin) => (bin === 255 ? 256 : bin) / 4 - 10);
    t.deepEqual(await result('OtsuThreshold', line(values)), [(otsu(bins) + 0.5) / 4 - 10]);
    t.deepEqual(await result('OtsuThreshold', line([2.5, 2.5])), [2.5]);
  });
}
