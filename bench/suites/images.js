import { FILTERS, floodFill, spiral } from '../../packages/tests/images/reference.js';
import { lazily } from '../harness/check.js';
import { bytesOf, input, sizeOf } from '../harness/inputs.js';

/** A filter that is checked by the tests' plain loop. */
export function filter(name, x, fn, config, scipy) {
  return {
    name,
    inputs: [x],
    bytes: 2 * bytesOf(x),
    expected: (data) => lazily(data.length, FILTERS[fn]({ shape: x.shape, data }, config)),
    tolerance: 1e-4,
    opyard: (rt, a) => rt.call(fn, [a], config),
    scipy: `ndimage.${scipy}, mode='nearest')`,
  };
}

function label(name, shape, data) {
  return {
    name,
    inputs: [input(shape, { dtype: 'bool', data })],
    bytes: 5 * sizeOf(shape),
    expected: (mask) => floodFill({ shape, data: mask }).labels,
    opyard: (rt, mask) => rt.call('Label', [mask]),
    scipy: 'ndimage.label(a)[0]',
  };
}

/** Rounded objects about 16 pixels across, as nuclei are, which fill a fifth of a stack. */
function blobs(shape) {
  const [z, y, x] = shape.map((length, axis) =>
    Float32Array.from({ length }, (_, i) => Math.sin(i / (3.1 + axis / 2))),
  );
  const mask = new Uint8Array(sizeOf(shape));
  for (let i = 0, row = 0; i < mask.length; row++) {
    const base = z[Math.floor(row / y.length)] + y[row % y.length];
    for (let column = 0; column < x.length; column++) mask[i++] = base + x[column] > 1.1 ? 1 : 0;
  }
  return mask;
}

/** LabelStatistics of blobs in a stack. */
export function statistics(shape) {
  let found;
  const labelled = () => (found ??= floodFill({ shape, data: blobs(shape) }));
  function means(regions, image) {
    const [sums, areas] = [0, 1].map(() => new Float64Array(labelled().count + 1));
    for (let i = 0; i < image.length; i++) {
      sums[regions[i]] += image[i];
      areas[regions[i]]++;
    }
    return sums.map((sum, region) => sum / areas[region]).subarray(1);
  }
  return {
    name: 'label-statistics',
    inputs: [input(shape, { dtype: 'int32', data: () => labelled().labels }), input(shape)],
    bytes: 8 * sizeOf(shape),
    expected: means,
    tolerance: 1e-6,
    opyard: {
      before: (_, regions, image) => [regions, image, { count: labelled().count }],
      run: (rt, regions, image, config) => rt.call('LabelStatistics', [regions, image], config),
      after: (_, [, mean]) => mean,
    },
    // SciPy is asked for the mean alone, where opyard gives five columns.
    scipy: 'ndimage.mean(b, a, np.arange(1, a.max() + 1))',
  };
}

/** A histogram of 256 bins. */
export function histogram(x) {
  function expected(data) {
    const counts = new Float64Array(256);
    for (let i = 0; i < data.length; i++) counts[Math.floor((data[i] + 1) * 128)]++;
    return counts;
  }
  return {
    name: 'histogram',
    inputs: [x],
    bytes: bytesOf(x),
    expected,
    opyard: (rt, a) => rt.call('Histogram', [a], { range: [-1, 1] }),
    scipy: 'np.histogram(a, 256, (-1, 1))[0]',
  };
}

export default {
  title: 'Images beside SciPy',
  jobs({ device, scale }) {
    const [shape, side] = scale === 'smoke' ? [[8, 32, 32], 64] : [[64, 512, 512], 4096];
    const [stack, counts] = [input(shape), input(shape, { dtype: 'uint16' })];
    const plane = input([side / 4, side / 4], { dtype: 'uint8' });
    return [
      {
        ...filter('gaussian-sigma2', stack, 'GaussianBlur', { sigma: 2 }, 'gaussian_filter(a, 2'),
        target: device === 'gpu' ? { ms: 0.5 } : { speedup: 5 },
      },
      filter('median-3x3x3', stack, 'MedianFilter', { radius: 1 }, 'median_filter(a, 3'),
      filter('median-11x11', plane, 'MedianFilter', { radius: 5 }, 'median_filter(a, 11'),
      filter('minimum-7x7x7', counts, 'MinimumFilter', { radius: 3 }, 'minimum_filter(a, 7'),
      filter('sobel-x', stack, 'Sobel', { axis: 2 }, 'sobel(a, 2'),
      filter('laplace', stack, 'Laplace', {}, 'laplace(a'),
      histogram(stack),
      label('label-blobs', shape, () => blobs(shape)),
      label('label-noise', shape),
      label('label-spiral', [side, side], () => spiral(side)),
      statistics(shape),
    ];
  },
};
