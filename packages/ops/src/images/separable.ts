import { bytesOf, defineFunction, isInexact, kernel, normalizeAxis, sizeOf, z } from '@opyard/core';
import type {
  AnyFunction,
  Chunking,
  ConfigInput,
  ConfigOutput,
  ConfigSchema,
  DType,
  Example,
  Kernel,
} from '@opyard/core';
import type { KernelContext, Tensor, TensorSpec, TraitTypes } from '@opyard/core';
import { Cast } from '../elementwise/functions.js';
import { REAL_DTYPES, asVolume, averagedDType, border, extents, imageShape, inDType, perAxis } from './image.js';
import type { Border, DeviceContext } from './image.js';
import { extremeFilter, weightedFilter, type AxisFilter, type Weighing } from './axis-filters.js';
import { inFloat64, isWideInteger } from './wide-integers.js';

/** How many standard deviations of a Gaussian are kept, as in SciPy. */
const TRUNCATE = 4;

/** How many pixels a Gaussian reaches. */
export const gaussianRadius = (sigma: number): number => Math.floor(TRUNCATE * sigma + 0.5);

function gaussian(sigma: number): Weighing {
  const radius = gaussianRadius(sigma);
  if (radius === 0) return { weights: [1] };
  const heights = Array.from({ length: 2 * radius + 1 }, (_, k) => Math.exp(-0.5 * ((k - radius) / sigma) ** 2));
  const total = heights.reduce((a, b) => a + b);
  return { weights: heights.map((height) => height / total), averages: true };
}

/** Each weight is a power of two: it rounds nothing, and keeps the sum from overflowing. */
function boxes(radii: readonly number[], dtype: DType): Weighing[] {
  const lengths = radii.map((radius) => 2 * radius + 1);
  const each = lengths.map((length) => {
    const weight = 2 ** -Math.ceil(Math.log2(length));
    return { weights: Array<number>(length).fill(weight), divisor: length * weight, averages: true };
  });
  const exact = !isInexact(dtype) && sizeOf(lengths) * 2 ** (8 * bytesOf(dtype)) <= 2 ** 24;
  if (!exact) return each;
  // float32 holds the sum of the whole box, so the last axis filter's division is the only rounding.
  const divisor = each.reduce((product, box) => product * box.divisor, 1);
  const last = lengths.findLastIndex((length) => length > 1);
  return each.map(({ weights }, axis) => ({ weights, divisor: axis === last ? divisor : undefined }));
}

/** The axis filters of a filter with these weights along each of an image's axes. */
function weighted(x: TensorSpec, edge: Border, axes: readonly Weighing[]): AxisFilter[] {
  const first = 3 - axes.length;
  return axes.flatMap((each, i) =>
    each.weights.length > 1 ? weightedFilter(asVolume(x.shape), first + i, edge, each) : [],
  );
}

interface Filter<Schema extends ConfigSchema> {
  readonly name: string;
  readonly doc: string;
  readonly config: Schema;
  readonly gradient?: 'auto';
  readonly chunking: Chunking<[TensorSpec], ConfigOutput<Schema>>;
  readonly dtype: (of: DType) => DType;
  /** It also validates the config. */
  readonly axisFilters: (x: TensorSpec, config: ConfigOutput<Schema>) => AxisFilter[];
  readonly examples: readonly Example<ConfigInput<Schema>>[];
}

const FILTERS = new Map<AnyFunction, Pick<Filter<ConfigSchema>, 'dtype' | 'axisFilters'>>();

function defineFilter<Schema extends ConfigSchema>({ dtype, axisFilters, ...declaration }: Filter<Schema>) {
  const fn = defineFunction({
    ...declaration,
    inputs: ['x'],
    outputs: ['y'],
    dtypes: REAL_DTYPES,
    infer([x], config) {
      axisFilters(x, config);
      return [{ shape: x.shape, dtype: dtype(x.dtype) }];
    },
  });
  FILTERS.set(fn, { dtype, axisFilters: axisFilters as Filter<ConfigSchema>['axisFilters'] });
  return fn;
}

/** The config of a filter over a box. */
export const overBox = z.object({ radius: extents('int', 'The box is 2 * radius + 1 pixels long'), border });

/** The chunking of a filter over a box. */
export const BOX_HALO = { halo: ({ radius }: ConfigOutput<typeof overBox>) => radius };

/** Blurs an image with a Gaussian. */
export const GaussianBlur = defineFilter({
  name: 'GaussianBlur',
  doc: 'Blurs an image with a Gaussian, cut off at 4 sigma.',
  config: z.object({ sigma: extents('number', 'The standard deviation, in pixels'), border }),
  dtype: averagedDType,
  axisFilters: (x, { sigma, border }) => weighted(x, border, perAxis('sigma', sigma, x).map(gaussian)),
  chunking: { halo: ({ sigma }, [x]) => perAxis('sigma', sigma, x).map(gaussianRadius) },
  gradient: 'auto',
  examples: [
    { inputs: [[[0, 0, 100, 0]]], config: { sigma: 0.5 }, outputs: [[[0.02638651, 10.645077, 78.657074, 10.645077]]] },
  ],
});

/** The mean of the box around each pixel. */
export const MeanFilter = defineFilter({
  name: 'MeanFilter',
  doc: 'The mean of the box around each pixel.',
  config: overBox,
  dtype: averagedDType,
  axisFilters: (x, { radius, border }) => weighted(x, border, boxes(perAxis('radius', radius, x), x.dtype)),
  chunking: BOX_HALO,
  gradient: 'auto',
  examples: [{ inputs: [[[3, 0, 9, 6]]], config: { radius: [0, 1], border: 'constant' }, outputs: [[[1, 4, 5, 5]]] }],
});

function extremes(combine: 'min' | 'max'): Filter<typeof overBox>['axisFilters'] {
  return (x, { radius, border }) =>
    asVolume(perAxis('radius', radius, x), 0).flatMap((reach, axis) =>
      reach > 0 ? extremeFilter(asVolume(x.shape), axis, border, combine, reach) : [],
    );
}

/** The least value of the box around each pixel. */
export const MinimumFilter = defineFilter({
  name: 'MinimumFilter',
  doc: 'The least value of the box around each pixel. It erodes a bool image.',
  config: overBox,
  dtype: (dtype) => dtype,
  axisFilters: extremes('min'),
  chunking: BOX_HALO,
  examples: [{ inputs: [[[3, 1, 9, 6]]], config: { radius: 1 }, outputs: [[[1, 1, 1, 6]]] }],
});

/** The greatest value of the box around each pixel. */
export const MaximumFilter = defineFilter({
  name: 'MaximumFilter',
  doc: 'The greatest value of the box around each pixel. It dilates a bool image.',
  config: overBox,
  dtype: (dtype) => dtype,
  axisFilters: extremes('max'),
  chunking: BOX_HALO,
  examples: [{ inputs: [[[3, 1, 9, 6]]], config: { radius: 2, border: 'reflect' }, outputs: [[[9, 9, 9, 9]]] }],
});

/** Sobel's derivative along an axis, or the magnitude over all. */
export const Sobel = defineFilter({
  name: 'Sobel',
  doc: "Sobel's derivative along an axis, smoothed along the others; or the magnitude of those of all axes.",
  config: z.object({ axis: z.int().optional().describe('If left out, the result is the magnitude.'), border }),
  dtype: averagedDType,
  axisFilters(x, { axis = 0, border }) {
    const along = normalizeAxis(axis, imageShape(x).length);
    const weights = x.shape.map((_, each) => ({ weights: each === along ? [-1, 0, 1] : [1, 2, 1] }));
    const axisFilters = weighted(x, border, weights);
    // Differences come first, while they are exact.
    return [axisFilters[along]!, ...axisFilters.toSpliced(along, 1)];
  },
  chunking: { halo: () => 1, temporaries: 5 },
  gradient: 'auto',
  examples: [
    { inputs: [[[3, 1, 9, 6]]], config: { axis: 1 }, outputs: [[[-8, 24, 20, -12]]] },
    { inputs: [[[3, 1, 9, 6]]], outputs: [[[8, 24, 20, 12]]] },
  ],
});

type Run<Type> = (from: Tensor, to: Tensor, context: DeviceContext<Type>) => void;
type TraitsOf<Type> = Type extends keyof TraitTypes ? TraitTypes[Type] : unknown;
type PlanContext<Type> = Omit<DeviceContext<Type>, Exclude<keyof KernelContext, 'device'>>;

/** How a device runs axis filters. */
export interface AxisFilterRunner<Type> {
  readonly name: string;
  /** True, or why it declines axis filters that give this stack. */
  readonly accepts?: (axisFilters: readonly AxisFilter[], result: TensorSpec, traits: TraitsOf<Type>) => true | string;
  /** Prepares at least one axis filter, and gives what runs them between non-empty stacks like `result`. */
  readonly plan: (axisFilters: readonly AxisFilter[], result: TensorSpec, context: PlanContext<Type>) => Run<Type>;
}

/** A kernel for each separable filter. */
export function separableKernels<Type extends string>(
  type: Type,
  { name, accepts, plan }: AxisFilterRunner<Type>,
): Kernel[] {
  return Array.from(FILTERS, ([fn, { dtype, axisFilters }]) =>
    kernel(fn, type, {
      name,
      handles: { wholeOutput: true },
      accepts([x], config, offer) {
        if (fn === Sobel && (config as { axis?: number }).axis === undefined) return 'needs an axis';
        if (!accepts || x!.size === 0) return true;
        return accepts(
          axisFilters(x!, config),
          { shape: asVolume(x!.shape), dtype: dtype(x!.dtype) },
          offer as TraitsOf<Type>,
        );
      },
      plan(inputs, outputs, context) {
        const { shape, dtype, size } = outputs.at(0);
        const all = size > 0 ? axisFilters(inputs.at(0), context.config) : [];
        return all.length > 0 && plan(all, { shape: asVolume(shape), dtype }, context as PlanContext<Type>);
      },
      calc(inputs, outputs, context) {
        const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
        if (!context.plan) return context.calc(Cast, [x], [y], { dtype: y.dtype });
        if (fn === Sobel && isWideInteger(x.dtype)) return inFloat64(fn, inputs, outputs, context);
        const volume = asVolume(x.shape);
        context.plan(inDType(x, y.dtype, context.call).reshape(volume), y.reshape(volume), context);
      },
    }),
  );
}
