// Bluestein's algorithm. Since jk = (j² + k² - (k - j)²) / 2, a transform of any length is a convolution with a chirp,
// which transforms of a convenient length compute. They are calls of Fft, so a device's own kernel runs them.
import type { Tensor } from '@opyard/core';
import { paddedLength, type Extent } from './factors.js';
import { rootTable, type Calls } from './roots.js';

const CHIRPED = '(x, chirp, [o, k, i]) => x.at(o, k, i) * chirp.at(k)';
const FILTER = '(chirp, [k]) => conj(chirp.at(min(k, padded - k)))';

/** Transforms any length. The result is not yet scaled. */
export function bluestein(calls: Calls, x: Tensor, extent: Extent, inverse: boolean): Tensor {
  const { call, calc } = calls;
  const [outer, n, inner] = extent;
  const padded = paddedLength(2 * n - 1);
  // The square is reduced in whole numbers: as a float, its rounding would grow with the length.
  const exponent = 'int64(i) * i % n';
  const chirp = rootTable(calls, { n: 2 * n, count: n, exponent, dtype: x.dtype, inverse });
  const [taps] = call('Generate', [chirp], { shape: [padded], code: FILTER, constants: { padded } });
  const [filter] = call('Fft', [taps]);

  const [work] = call('Generate', [x.reshape(extent), chirp], { shape: [outer, padded, inner], code: CHIRPED });
  using spectrum = call('Fft', [work], { axes: [1] })[0];
  calc('Multiply', [spectrum, filter.reshape([padded, 1])], [spectrum]);
  calc('Fft', [spectrum], [work], { axes: [1], inverse: true });
  return call('Multiply', [work.slice(null, [0, n]), chirp.reshape([n, 1])])[0];
}
