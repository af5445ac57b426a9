// Bluestein's algorithm. Since jk = (j² + k² - (k - j)²) / 2, a transform of any length is a convolution with a chirp,
// which transforms of a convenient length compute. They are calls of Fft, so a device's own kernel runs them.
import { bytesOf, type KernelContext, type Tensor } from '@opyard/core';
import { paddedLength, type Extent } from './factors.js';
import { rootTable, type Calls } from './roots.js';

const CHIRPED = '(x, chirp, [o, k, i]) => x.at(o, k, i) * chirp.at(k)';
const FILTER = '(chirp, [k]) => conj(chirp.at(min(k, padded - k)))';
/** Padded lines take up to 2.7 times the room, so they go a slab at a time. Every GPU binds this much at once. */
const SLAB_BYTES = 2 ** 27;

/** Transforms any length. The result is not yet scaled. */
export function bluestein(
  calls: Calls & Pick<KernelContext, 'empty'>,
  x: Tensor,
  extent: Extent,
  inverse: boolean,
): Tensor {
  const { call, calc } = calls;
  const [outer, n, inner] = extent;
  const padded = paddedLength(2 * n - 1);
  // The square is reduced in whole numbers: as a float, its rounding would grow with the length.
  const exponent = 'int64(i) * i % n';
  const chirp = rootTable(calls, { n: 2 * n, count: n, exponent, dtype: x.dtype, inverse });
  const [taps] = call('Generate', [chirp], { shape: [padded], code: FILTER, constants: { padded } });
  const [filter] = call('Fft', [taps]);

  const [lines, sums] = [x.reshape(extent), calls.empty(extent, x.dtype)];
  const most = Math.max(1, Math.floor(SLAB_BYTES / bytesOf(x.dtype) / padded));
  const [across, down] = [Math.min(inner, most), Math.max(1, Math.floor(most / inner))];
  for (let o = 0; o < outer; o += down) {
    for (let i = 0; i < inner; i += across) {
      const slab = [[o, o + down], null, [i, i + across]] as const;
      const source = lines.slice(...slab);
      using work = call('Generate', [source, chirp], { shape: source.shape.with(1, padded), code: CHIRPED })[0]!;
      using spectrum = call('Fft', [work], { axes: [1] })[0];
      calc('Multiply', [spectrum, filter.reshape([padded, 1])], [spectrum]);
      calc('Fft', [spectrum], [work], { axes: [1], inverse: true });
      calc('Multiply', [work.slice(null, [0, n]), chirp.reshape([n, 1])], [sums.slice(...slab)]);
    }
  }
  return sums;
}
