// Every mode of Resize works on one axis at a time, with a table of sources and weights from the host.
import { OpyardError, isInexact, normalizeAxis, type Tensor } from '@opyard/core';
import { Take, Where } from '@opyard/ops';
import { badFile } from '../errors.js';
import type { Call, Operators } from '../run/operator.js';
import { table } from '../run/value.js';
import { alongOnly, around } from './axes.js';

/** An axis of `length` elements becomes `count`. `exact` is that before it was rounded. */
interface Line extends Readonly<Record<'axis' | 'length' | 'count' | 'exact' | 'scale' | 'start' | 'end', number>> {
  /** The distance in the output between its corners, for `align_corners`. */
  readonly span: number;
  /** Divides by the scale. A quotient that should be whole must come out so, or its neighbour is the nearest. */
  readonly unscaled: (at: number) => number;
}

/** Where an element of the output lies in the input. */
const COORDINATES: Readonly<Record<string, (i: number, line: Line) => number>> = {
  half_pixel: (i, { unscaled }) => unscaled(i + 0.5) - 0.5,
  half_pixel_symmetric: (i, { unscaled, length, count, exact }) =>
    (length / 2) * (1 - count / exact) + unscaled(i + 0.5) - 0.5,
  pytorch_half_pixel: (i, { unscaled, count }) => (count > 1 ? unscaled(i + 0.5) - 0.5 : 0),
  align_corners: (i, { length, count, span }) => (count > 1 ? (i * (length - 1)) / span : 0),
  asymmetric: (i, { unscaled }) => unscaled(i),
  tf_half_pixel_for_nn: (i, { unscaled }) => unscaled(i + 0.5),
  tf_crop_and_resize: (i, { length, count, start, end }) =>
    count > 1
      ? start * (length - 1) + (end - start) * ((i * (length - 1)) / (count - 1))
      : ((start + end) / 2) * (length - 1),
};

/** A place this near to halfway is a tie: 9 / 1.2 is 7.4999995 in float32. */
const TIE = 1e-6;

const ROUNDINGS = {
  round_prefer_floor: (at: number) => Math.ceil(at - 0.5 - TIE),
  round_prefer_ceil: (at: number) => Math.round(at + TIE),
  floor: Math.floor,
  ceil: Math.ceil,
};

/** How far each filter reaches, and its weight at a distance. */
const FILTERS = {
  nearest: undefined,
  linear: { radius: 1, weigh: (d: number) => Math.max(0, 1 - d) },
  cubic: {
    radius: 2,
    weigh: (d: number, a: number) =>
      d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0,
  },
};

const WEIGHTED = `(x, sources, weights, [i, at, j]) => {
  let sum = weights.at(at, -1);
  for (let t = 0; t < weights.shape[1]; t++) {
    const weight = weights.at(at, t);
    sum += weight === 0 ? 0 : weight * x.at(i, sources.at(at, t), j);
  }
  return sum;
}`;

const clamp = (at: number, length: number) => Math.min(Math.max(at, 0), length - 1);

function picked(call: Call, x: Tensor, { axis, length, count }: Line, sources: readonly number[]): Tensor {
  const times = count / length;
  if (!Number.isInteger(times) || sources.some((source, i) => source !== Math.floor(i / times)))
    return call.one(Take, [x, call.from(sources, 'int32')], { axis });
  const wide = x.reshape(x.shape.toSpliced(axis + 1, 0, 1)).broadcastTo(x.shape.toSpliced(axis + 1, 0, times));
  return wide.reshape(x.shape.with(axis, count));
}

function filtered(
  call: Call,
  x: Tensor,
  { axis, length, count, scale }: Line,
  places: readonly number[],
  filter: typeof FILTERS.cubic,
) {
  const narrowing = call.flag('antialias') ? Math.min(scale, 1) : 1;
  const [reach, a, excludes] = [
    Math.ceil(filter.radius / narrowing),
    call.float('cubic_coeff_a', -0.75),
    call.flag('exclude_outside'),
  ];
  const taps = 2 * reach;
  const sources = table(count * taps, (k) => Math.floor(places[Math.floor(k / taps)]!) - reach + 1 + (k % taps));
  const weights = places.flatMap((place, i) => {
    const row = sources
      .slice(i * taps, (i + 1) * taps)
      .map((source) =>
        excludes && source !== clamp(source, length) ? 0 : filter.weigh(Math.abs(source - place) * narrowing, a),
      );
    const total = row.reduce((sum, weight) => sum + weight);
    return row.map((weight) => weight / total);
  });
  const flat = around(x, axis);
  const dtype = x.dtype === 'float64' ? x.dtype : 'float32';
  const tables = [
    call.from(
      sources.map((source) => clamp(source, length)),
      'int32',
      [count, taps],
    ),
    call.from(weights, dtype, [count, taps]),
  ];
  return call
    .generate(WEIGHTED, [flat, ...tables], flat.shape.with(1, count), {}, dtype)
    .reshape(x.shape.with(axis, count));
}

function linesOf(
  call: Call,
  scales: number[] | undefined,
  sizes: readonly number[] | undefined,
  region?: number[],
): Line[] {
  const { shape } = call.value(0);
  const axes = call.ints('axes')?.map((axis) => normalizeAxis(axis, shape.length)) ?? shape.map((_, axis) => axis);
  if ((sizes ?? scales)?.length !== axes.length) throw badFile(`It needs ${axes.length} scales or sizes.`);
  const common = call.choice(
    'keep_aspect_ratio_policy',
    { stretch: undefined, not_larger: Math.min, not_smaller: Math.max },
    'stretch',
  );
  const ratios = sizes?.map((size, i) => size / shape[axes[i]!]!) ?? scales!;
  return axes.map((axis, i) => {
    const [length, scale] = [shape[axis]!, sizes && common ? common(...ratios) : ratios[i]!];
    // A scale is a float32, and so are its products and quotients in other runtimes: 0.7 of 10 is 7, and 11 / 1.1 is 10.
    const isStated = sizes && !common;
    const exact = isStated ? sizes[i]! : Math.fround(scale * length);
    const count = sizes ? Math.round(exact) : Math.floor(exact);
    const unscaled = (at: number) => (isStated ? (at * length) / count : Math.fround(at / scale));
    // Opset 19 brought lengths that are fractions, and its tests align the corners of those.
    const span = (sizes || call.opset < 19 ? count : exact) - 1;
    if (!(count >= 0) || (count > 0 && length === 0))
      throw new OpyardError('SHAPE_MISMATCH', `An axis of ${length} cannot become ${count}.`);
    const [start, end] = [region?.[i] ?? 0, region?.[axes.length + i] ?? 1];
    return { axis, length, count, exact, scale, span, unscaled, start, end };
  });
}

function resize(call: Call): Tensor {
  const isOld = call.opset < 11;
  const mode = call.string('coordinate_transformation_mode', isOld ? 'asymmetric' : 'half_pixel');
  const [coordinate, crops] = [
    call.choice('coordinate_transformation_mode', COORDINATES, mode),
    mode === 'tf_crop_and_resize',
  ];
  const filled = (input: number) => (call.isFilled(input) ? call.numbers(input) : undefined);
  const lines = isOld
    ? linesOf(call, filled(1) ?? call.floats('scales'), undefined)
    : linesOf(call, filled(2), filled(3), crops ? filled(1) : undefined);
  const [x, filter] = [call.tensor(0), call.choice('mode', FILTERS, 'nearest')];
  const changed = lines
    .filter(({ length, count, scale, start, end }) => length !== count || scale !== 1 || start !== 0 || end !== 1)
    .map((line) => ({ line, places: table(line.count, (i) => coordinate(i, line)) }));

  let y = changed.reduceRight((partial, { line, places }) => {
    if (filter) return filtered(call, partial, line, places, filter);
    const round = call.choice(
      'nearest_mode',
      ROUNDINGS,
      !isOld ? 'round_prefer_floor' : line.scale < 1 ? 'ceil' : 'floor',
    );
    return picked(
      call,
      partial,
      line,
      places.map((place) => clamp(round(place), line.length)),
    );
  }, x);
  for (const { line, places } of crops ? changed : []) {
    const isInside = call.from(
      places.map((place) => place >= 0 && place <= line.length - 1),
      'bool',
    );
    y = call.one(Where, [
      alongOnly(isInside, line.axis, y.shape),
      y,
      call.from([call.float('extrapolation_value', 0)], y.dtype, []),
    ]);
  }
  return isInexact(x.dtype) || y.dtype === x.dtype
    ? call.cast(y, x.dtype)
    : call.map('(y) => round(y)', [y], {}, x.dtype);
}

/** Resize, and its older form. */
export const RESIZING: Operators = { Resize: resize, Upsample: resize };
