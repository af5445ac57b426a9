// Images whose filtered values are known exactly, and which float32 arithmetic would miss.
import test from 'ava';
import { sizeOf } from 'opyard';
import { agree } from '../support/agree.js';
import { seeded } from '../support/random.js';
import { DEVICES, rt } from '../support/runtime.js';
import { FILTERS, imageOf } from './reference.js';

const imageWith = (dtype, shape, valueAt) => ({
  dtype,
  shape,
  data: Array.from({ length: sizeOf(shape) }, (_, i) => valueAt(i)),
});
const exactly = (name, image, ...rest) => imageOf(image, FILTERS[name](image, ...rest)).data.map(Math.fround);

for (const device of DEVICES) {
  const upload = ({ dtype, shape, data }) => rt.tensor(data, { dtype, shape, device });
  const filter = (name, images, config, options) => rt.call(name, images.map(upload), config, options)[0].read();

  test(`an average of a flat image is that image on ${device}`, async (t) => {
    const turn = [
      [0.31, 0.1, 0.3],
      [0.07, 0.43, 0.7],
    ];
    for (const [name, config, dtype, value, shape] of [
      ['MeanFilter', { radius: 11 }, 'uint8', 1, [24, 24]],
      ['MeanFilter', { radius: [5, 60] }, 'uint16', 65_535, [9, 70]],
      ['MeanFilter', { radius: 3, border: 'reflect' }, 'float32', 0.1, [5, 44]],
      ['MeanFilter', { radius: 3, border: 'reflect' }, 'float32', 3e38, [5, 44]],
      ['GaussianBlur', { sigma: 2.3 }, 'uint8', 1, [20, 20]],
      ['GaussianBlur', { sigma: 0.9 }, 'float64', 0.7, [3, 5]],
      ['AffineTransform', { matrix: turn }, 'uint8', 7, [20, 20]],
    ]) {
      const found = await filter(name, [imageWith(dtype, shape, () => value)], config);
      t.deepEqual([...new Set(found)], [dtype === 'float64' ? value : Math.fround(value)], `${name} of ${dtype}`);
    }
    t.deepEqual([...new Set(await filter('Laplace', [imageWith('float32', [4, 4, 9], () => 0.7)]))], [0]);
  });

  test(`one odd pixel in a flat image reaches just the windows that hold it on ${device}`, async (t) => {
    for (const shape of [
      [13, 44],
      [13, 43],
    ]) {
      for (const odd of [9, NaN]) {
        const image = imageWith('float32', shape, (i) => (i === 6 * shape[1] + 21 ? odd : Math.fround(0.1)));
        const config = { sigma: 0.8 };
        const [found, expected] = [
          await filter('GaussianBlur', [image], config),
          exactly('GaussianBlur', image, config),
        ];
        agree(t, found, expected, `${odd}`, 1e-6);
        t.is(found.filter((value) => value !== image.data[0]).length, 7 * 7);
      }
    }
  });

  test(`a flat patch of just one window is found anywhere in a line on ${device}`, async (t) => {
    for (const radius of [3, 5]) {
      const length = 40;
      const within = (i) => Math.abs((i % length) - Math.floor(i / length)) <= radius;
      const value = (row) => Math.fround(0.1 + row / 7);
      const image = imageWith('float32', [length, length], (i) =>
        within(i) ? value(Math.floor(i / length)) : 100 + i,
      );
      const found = await filter('MeanFilter', [image], { radius: [0, radius] });
      agree(
        t,
        found.filter((_, i) => i % (length + 1) === 0),
        Array.from({ length }, (_, row) => value(row)),
        `${radius}`,
      );
    }
  });

  test(`a mean of bytes that is a whole number is exact on ${device}`, async (t) => {
    const random = seeded(1);
    const image = imageWith('uint8', [40, 40], () => random.int(0, 255));
    const config = { radius: [1, 3] };
    const [found, expected] = [await filter('MeanFilter', [image], config), exactly('MeanFilter', image, config)];
    t.true(expected.filter(Number.isInteger).length > 30);
    agree(t, found.map(Math.floor), expected.map(Math.floor), 'the whole parts');
  });

  test(`small steps on a large offset survive the filters that subtract on ${device}`, async (t) => {
    const weights = { dtype: 'float32', shape: [1, 3], data: [0.5, 0, -0.5] };
    const steps = imageWith('float64', [4, 7], (i) => (i * i) % 11);
    const raised = (dtype, offset) => imageWith(dtype, steps.shape, (i) => steps.data[i] + offset);
    for (const image of [raised('int32', 2 ** 30), raised('uint32', 2 ** 32 - 20), raised('int64', -(2 ** 50))]) {
      for (const [name, config, ...rest] of [
        ['Sobel', { axis: 1 }],
        ['Sobel', {}],
        ['Laplace', {}],
        ['Convolve', {}, weights],
      ]) {
        agree(t, await filter(name, [image, ...rest], config), exactly(name, steps, config, ...rest), name, 1e-5);
      }
    }
    const sigmas = { sigma1: 0.5, sigma2: 1 };
    const band = await filter('DifferenceOfGaussians', [raised('int32', 2 ** 30)], sigmas);
    agree(t, band, exactly('DifferenceOfGaussians', steps, sigmas), 'DifferenceOfGaussians', 1e-5);
    agree(t, await filter('Laplace', [raised('float32', 2 ** 23)]), exactly('Laplace', steps, {}), 'Laplace');
  });

  test(`a convolution with many weights does not drift on ${device}`, async (t) => {
    const [sum] = await filter('Convolve', [
      imageWith('float32', [2, 2], () => 0.1),
      imageWith('float32', [151, 151], () => 1),
    ]);
    t.true(Math.abs(sum / (151 * 151 * Math.fround(0.1)) - 1) < 5e-6);
  });

  test(`a stray label is named on ${device}`, async (t) => {
    const args = [imageWith('int32', [4], (i) => [1, 0, 7, 2][i]), imageWith('float32', [4], () => 1)];
    await t.throwsAsync(async () => filter('LabelStatistics', args, { count: 2 }), {
      code: 'OUT_OF_RANGE',
      message: /The label 7 is above 'count', which is 2/,
    });
  });
}
