import test from 'ava';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { FILTERS, imageOf, pixel, placeOf } from './reference.js';
import { compute, randomImage } from './samples.js';

const BORDERS = ['nearest', 'reflect', 'constant'];
const RANKED = /Minimum|Maximum|Median|TopHat/;
/** Rows that end inside a vector, axes shorter than a window, and a last axis as narrow as a colour image's. */
const SHAPES = [[37], [13, 44], [1, 5], [2, 1], [5, 6, 19], [6, 9, 3]];

async function matches(t, device, name, images, config, options) {
  const [image, ...rest] = images;
  const [found] = await compute(device, name, images, config, options);
  const largest = image.data.reduce((most, value) => Math.max(most, Math.abs(Number(value))), 0);
  const tolerance = RANKED.test(name) ? 0 : largest * (image.dtype === 'float64' ? 1e-13 : 1e-5);
  const { data } = imageOf(image, FILTERS[name](image, config, ...rest));
  const what = `${name} ${JSON.stringify(config)} of ${image.dtype}[${image.shape}]`;
  agree(t, found, name === 'TopHat' && image.dtype === 'float32' ? data.map(Math.fround) : data, what, tolerance);
}

for (const device of DEVICES) {
  // Each border is a shader of its own, so on the GPU the filters share the borders out.
  const bordersFor = (turn) => (device === 'cpu' ? BORDERS : [BORDERS[turn % 3]]);

  [
    ['GaussianBlur', { sigma: 0.6 }],
    ['MeanFilter', { radius: 2 }],
    ['DifferenceOfGaussians', { sigma1: 0.5, sigma2: 0.6 }],
    ['MinimumFilter', { radius: 2 }],
    ['MaximumFilter', { radius: 3 }],
    ['MedianFilter', { radius: 1 }],
    ['TopHat', { radius: 1 }],
    ['Sobel', { axis: -1 }],
    ['Sobel', {}],
    ['Laplace', {}],
  ].forEach(([name, config], turn) => {
    test(`${name} ${JSON.stringify(config)} agrees with a plain loop on ${device}`, async (t) => {
      const random = seeded(turn);
      for (const border of bordersFor(turn)) {
        for (const shape of SHAPES) await matches(t, device, name, [randomImage(random, shape)], { ...config, border });
      }
    });
  });

  test(`a window longer than the image sees the border again and again on ${device}`, async (t) => {
    const image = randomImage(seeded(1), [2, 4]);
    for (const border of bordersFor(1)) {
      await matches(t, device, 'GaussianBlur', [image], { sigma: [1.5, 5], border });
      await matches(t, device, 'MinimumFilter', [image], { radius: [0, 15], border });
      await matches(t, device, 'MedianFilter', [image], { radius: [3, 13], border });
    }
    await matches(t, device, 'MedianFilter', [image], { radius: 70 });
  });

  test(`the portable kernels match the plain loops too on ${device}`, async (t) => {
    const image = randomImage(seeded(2), [4, 7, 21]);
    const weights = randomImage(seeded(3), [2, 3, 4]);
    weights.data = weights.data.map((weight) => weight / 128);
    for (const border of bordersFor(1)) {
      for (const [name, config, ...more] of [
        ['GaussianBlur', { sigma: [0.5, 0, 1] }],
        ['MaximumFilter', { radius: 2 }],
        ['MedianFilter', { radius: 1 }],
        ['MedianFilter', { radius: 2 }],
        ['Laplace', {}],
        ['Convolve', {}, weights],
      ]) {
        await matches(t, device, name, [image, ...more], { ...config, border }, { kernel: 'portable' });
      }
    }
  });

  test(`rank filters keep every bit of every dtype on ${device}`, async (t) => {
    const others = device === 'cpu' ? ['bool', 'int8', 'int16', 'uint16', 'int32', 'int64', 'uint64', 'float16'] : [];
    for (const dtype of ['uint8', 'uint32', 'float64', ...others]) {
      const image = randomImage(seeded(4), [7, 35], dtype);
      await matches(t, device, 'MaximumFilter', [image], { radius: [0, 2], border: 'constant' });
      for (const radius of [1, 8]) await matches(t, device, 'MedianFilter', [image], { radius, border: 'constant' });
      if (device === 'cpu') await matches(t, device, 'MedianFilter', [image], { radius: 4 });
    }
  });

  test(`averages are float32, or float64 for float64, on ${device}`, async (t) => {
    for (const dtype of ['uint16', 'float64']) {
      const image = randomImage(seeded(5), [6, 11], dtype);
      t.is(rt.infer('MeanFilter', [image], { radius: 1 })[0].dtype, dtype === 'float64' ? dtype : 'float32');
      for (const sigma of [0, 0.6]) await matches(t, device, 'GaussianBlur', [image], { sigma });
      await matches(t, device, 'Laplace', [image], {});
    }
  });

  test(`Convolve flips and centres odd and even weights on ${device}`, async (t) => {
    const random = seeded(6);
    for (const border of bordersFor(2)) {
      for (const shape of SHAPES) {
        const weights = randomImage(
          random,
          shape.map(() => random.int(1, 5)),
        );
        weights.data = weights.data.map((weight) => weight / 256);
        await matches(t, device, 'Convolve', [randomImage(random, shape), weights], { border });
      }
    }
  });

  test(`large images are right across tiles and threads on ${device}`, async (t) => {
    const random = seeded(7);
    for (const [shape, name, config] of [
      [[3, 150, 700], 'GaussianBlur', { sigma: 0.6 }],
      [[140_000], 'MeanFilter', { radius: 50, border: 'reflect' }],
      [[600, 300], 'MinimumFilter', { radius: [20, 1], border: 'constant' }],
      [[3, 50, 300], 'MedianFilter', { radius: 1 }],
    ]) {
      const image = randomImage(random, shape);
      const [found] = await compute(device, name, [image], config);
      const places = Array.from({ length: 400 }, () => random.int(0, found.length - 1));
      const expected = places.map(FILTERS[name](image, config));
      agree(
        t,
        places.map((i) => found[i]),
        expected,
        name,
        RANKED.test(name) ? 0 : 1e-4,
      );
    }
  });

  test(`a NaN reaches only the windows that hold it on ${device}`, async (t) => {
    const line = { shape: [9], dtype: 'float32', data: [3, 3, 3, 9, NaN, 6, 0, 0, Infinity] };
    const filtered = async (name, config, ...more) => (await compute(device, name, [line, ...more], config))[0];
    agree(
      t,
      await filtered('MeanFilter', { radius: 1 }),
      [3, 3, 5, NaN, NaN, NaN, 2, Infinity, Infinity],
      'mean',
      1e-6,
    );
    t.deepEqual(await filtered('MinimumFilter', { radius: 1 }), [3, 3, 3, NaN, NaN, NaN, 0, 0, 0]);
    t.deepEqual(await filtered('MedianFilter', { radius: 1 }), [3, 3, 3, 9, 9, 6, 0, 0, Infinity]);
    const shift = { shape: [3], dtype: 'float32', data: [1, 0, 0] };
    t.deepEqual(await filtered('Convolve', {}, shift), [3, 3, 9, NaN, 6, 0, 0, Infinity, Infinity]);
  });

  test(`AffineTransform interpolates between the pixels around each source point on ${device}`, async (t) => {
    const random = seeded(8);
    for (const [turn, shape] of [
      [9, 14],
      [4, 5, 6],
    ].entries()) {
      const image = randomImage(random, shape);
      const matrix = shape.map((_, row) => [
        ...shape.map((_, i) => Number(i === row) + random() - 0.5),
        4 * random() - 2,
      ]);
      const larger = { shape: shape.map((length) => length + 3) };
      const sourceOf = (i) =>
        matrix.map((row) => placeOf(i, larger.shape).reduce((at, k, axis) => at + k * row[axis], row.at(-1)));
      for (const border of bordersFor(turn + 1)) {
        const linear = (point, place = []) => {
          if (place.length === point.length) return pixel(image, place, border);
          const [whole, part] = [
            Math.floor(point[place.length]),
            point[place.length] - Math.floor(point[place.length]),
          ];
          return (1 - part) * linear(point, [...place, whole]) + part * linear(point, [...place, whole + 1]);
        };
        const nearest = (point) => pixel(image, point.map(Math.round), border);
        const cut = (point) => border === 'constant' && point.some((at, axis) => at < 0 || at > shape[axis] - 1);
        for (const [interpolation, sample] of Object.entries({ linear, nearest })) {
          const [found] = await compute(device, 'AffineTransform', [image], {
            matrix,
            ...larger,
            interpolation,
            border,
          });
          const { data } = imageOf(larger, (i) => (cut(sourceOf(i)) ? 0 : sample(sourceOf(i))));
          agree(t, found, data, `${interpolation} ${border}`, 1e-4);
        }
      }
    }
  });

  test(`an empty image gives an empty result on ${device}`, async (t) => {
    const image = { shape: [0, 4], dtype: 'float32', data: [] };
    for (const name of ['MeanFilter', 'MedianFilter', 'TopHat']) {
      t.deepEqual(await compute(device, name, [image], { radius: 1 }), [[]]);
    }
    for (const name of ['Sobel', 'Laplace']) t.deepEqual(await compute(device, name, [image]), [[]]);
  });
}

test('a wrong image or config is refused with its cause', (t) => {
  const spec = (shape, dtype = 'float32') => ({ shape, dtype });
  const plane = spec([4, 5]);
  const transposed = [
    [1, 0, 0],
    [0, 1, 0],
    [3, 4, 1],
  ];
  for (const [name, inputs, config, code, message] of [
    ['GaussianBlur', [spec([2, 3, 4, 5])], { sigma: 1 }, 'SHAPE_MISMATCH', /z, y, x/],
    ['GaussianBlur', [spec([4, 5], 'complex64')], { sigma: 1 }, 'DTYPE_MISMATCH', /complex64/],
    ['GaussianBlur', [plane], { sigma: -1 }, 'BAD_CONFIG', /sigma/],
    ['GaussianBlur', [plane], { sigma: [1, 2, 3] }, 'BAD_CONFIG', /3 values.*2 axes/],
    ['MeanFilter', [plane], { radius: 1.5 }, 'BAD_CONFIG', /whole number/],
    ['MeanFilter', [plane], { radius: 1, border: 'wrap' }, 'BAD_CONFIG', /reflect/],
    ['MedianFilter', [plane], { radius: 5000 }, 'LIMIT', /box of/],
    ['Sobel', [plane], { axis: 2 }, 'OUT_OF_RANGE', /axis/i],
    ['Convolve', [plane, spec([3])], {}, 'SHAPE_MISMATCH', /2 axes/],
    ['AffineTransform', [plane], { matrix: [[1, 0]] }, 'BAD_CONFIG', /3 rows of 3/],
    ['AffineTransform', [plane], { matrix: transposed }, 'BAD_CONFIG', /last column/],
    ['Histogram', [plane], { range: [2, 1] }, 'BAD_CONFIG', /range/],
    ['OtsuThreshold', [spec([0, 2])], {}, 'BAD_ARGUMENT', /empty/],
    ['Label', [plane], { connectivity: 8 }, 'BAD_CONFIG', /2 axes/],
    ['LabelStatistics', [plane, plane], { count: 1 }, 'DTYPE_MISMATCH', /integers/],
    ['LabelStatistics', [spec([5, 4], 'int32'), plane], { count: 1 }, 'SHAPE_MISMATCH', /5,4/],
  ]) {
    t.throws(() => rt.infer(name, inputs, config), { code, message }, `${name} ${JSON.stringify(config)}`);
  }
});
