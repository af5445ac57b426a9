// Winograd's F(4, 3), down the images: four rows of a result from six products, where three taps would take twelve.
// Only whole rows are combined, so the transforms read and write in long runs.
import type { Tensor } from '@opyard/core';
import { Conv, Generate, Map as MapElements } from '@opyard/ops';
import type { Call } from '../run/operator.js';
import { table } from '../run/value.js';
import { sliceAlong } from './axes.js';
import type { Axis } from './windows.js';

const [ROWS, PRODUCTS] = [4, 6];

/** With fewer channels or filters the transforms cost what is saved. Larger filters are not worth keeping twice more. */
const [FEWEST_PLANES, MOST_WEIGHTS] = [16, 2 ** 20];
/** The transformed filters are twice as large, so each must be used for at least this many results. */
const FEWEST_USES = 48;

const FILTERS = `(w, [m, c, row, j]) => {
  const [top, middle, bottom] = [w.at(m, c, 0, j), w.at(m, c, 1, j), w.at(m, c, 2, j)];
  const [ends, graded] = [top + bottom, top + 4 * bottom];
  return [top / 4, -(ends + middle) / 6, -(ends - middle) / 6, (graded + 2 * middle) / 24, (graded - 2 * middle) / 24, bottom];
}`;

const IMAGES = `(x, [n, plane, band, j]) => {
  const row = (i) => x.at(n, plane, 4 * band + i - top, j - left);
  const [a, b, c, d, e, f] = [row(0), row(1), row(2), row(3), row(4), row(5)];
  const [p, q, r, s] = [e - 4 * c, d - 4 * b, e - c, 2 * (d - b)];
  return [4 * (a - c) + r, p + q, p - q, r + s, r - s, f - d - 2 * s];
}`;

const RESULTS = `(a, b, c, d, e, f) => {
  const [p, q, r, s] = [b + c, b - c, d + e, d - e];
  return [a + p + r, q + 2 * s, p + 4 * r, q + 8 * s + f];
}`;

const partsOf = (x: Tensor, axis: number) => table(x.shape[axis]!, (i) => sliceAlong(x, axis, i));

/** A Generate whose six results lie along a new axis. */
function transformed(call: Call, code: string, x: Tensor, shape: number[], axis: number, constants?: object): Tensor {
  const all = call.rt.zeros(shape.toSpliced(axis, 0, PRODUCTS), { device: call.device });
  call.rt.calc(Generate, [x], partsOf(all, axis), { code, shape, constants });
  return all;
}

/** A Conv's filters as six groups of one row, if they suit this method. It has been measured only on the CPU. */
export function winogradFilters(call: Call): Tensor | undefined {
  const { shape, dtype } = call.value(1);
  const [filters, channels, height, width] = shape as [number, number, number, number];
  const isPlain =
    ['strides', 'dilations'].every((name) => (call.ints(name)?.[0] ?? 1) === 1) && call.int('group', 1) === 1;
  if (call.device !== 'cpu' || dtype !== 'float32' || shape.length !== 4 || height !== 3 || !isPlain) return undefined;
  if (Math.min(filters, channels) < FEWEST_PLANES || filters * channels * height * width > MOST_WEIGHTS)
    return undefined;
  return transformed(call, FILTERS, call.tensor(1), [filters, channels, 1, width], 0).reshape([
    PRODUCTS * filters,
    channels,
    1,
    width,
  ]);
}

/** The convolution of `x` by such filters, if its images suit this method too. */
export function winograd(call: Call, x: Tensor, filters: Tensor, [down, across]: readonly Axis[]): Tensor | undefined {
  const [batch, channels] = x.shape as [number, number];
  const [bands, width] = [Math.ceil(down!.count / ROWS), across!.before + across!.length + across!.after];
  if (x.dtype !== 'float32' || down!.count < ROWS || batch * bands * across!.count < FEWEST_USES) return undefined;
  const images = transformed(call, IMAGES, x, [batch, channels, bands, width], 1, {
    top: down!.before,
    left: across!.before,
  });
  const config = { groups: PRODUCTS, strides: [1, across!.stride], dilations: [1, across!.dilation] };
  const sums = call.one(Conv, [images.reshape([batch, PRODUCTS * channels, bands, width]), filters], config);
  const shape = [batch, filters.shape[0]! / PRODUCTS, bands, across!.count];
  const y = call.rt.zeros(shape.toSpliced(3, 0, ROWS), { device: call.device });
  call.rt.calc(MapElements, partsOf(sums.reshape(shape.toSpliced(1, 0, PRODUCTS)), 1), partsOf(y, 3), {
    code: RESULTS,
  });
  return y.reshape(shape.with(2, ROWS * bands)).slice(null, null, [0, down!.count]);
}
