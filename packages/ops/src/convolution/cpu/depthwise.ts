// Convolutions with too few filters in a group to fill the rows of a product's tile, as a depthwise one has.
import {
  kernel,
  type AnyFunction,
  type BufferArg,
  type BufferArgs,
  type DType,
  type KernelContext,
} from '@opyard/core';
import { addressOf, prepare } from '@opyard/cpu';
import { elementOf } from '../../products/cpu/summation.js';
import { acceptsFactors } from '../../products/cpu/widening.js';
import { Sum } from '../../reduction/functions.js';
import { geometryOf, type Geometry } from '../geometry.js';
import { Conv, ConvGradFilter, ConvGradInput } from '../functions.js';
import { bandWords, type Window } from './band.js';
import { correlation } from './correlation.js';
import { redoneUnlessFinite } from './non-finite.js';
import { MAX_TAPS, tapSums } from './tap-sums.js';

const MAX_GROUP_FILTERS = 2;

const forwardWindow = (g: Geometry, dtype: DType): Window => ({
  ...g,
  element: elementOf(dtype),
  spreadY: 1,
  spreadX: 1,
});

/** The gradient of the images is the correlation of dy, spread out by the strides, with the filters turned around. */
const backwardWindow = (g: Geometry, dtype: DType): Window => ({
  ...g,
  element: elementOf(dtype),
  height: g.outHeight,
  width: g.outWidth,
  outHeight: g.height,
  outWidth: g.width,
  spreadY: g.strideY,
  spreadX: g.strideX,
  strideY: 1,
  strideX: 1,
  padTop: (g.filterHeight - 1) * g.dilationY - g.padTop,
  padLeft: (g.filterWidth - 1) * g.dilationX - g.padLeft,
});

function accepts(inputs: readonly BufferArg[], g: Geometry, windowOf: typeof forwardWindow): true | string {
  const window = windowOf(g, inputs[0]!.dtype);
  if (g.groupFilters > MAX_GROUP_FILTERS) return `it needs at most ${MAX_GROUP_FILTERS} filters in a group`;
  if (g.height * g.width === 0) return 'it needs images that are not empty';
  if (Math.max(window.spreadY, window.spreadX) > 2) return 'it needs strides of at most 2';
  if (window.padLeft < 0) return 'it needs padding narrower than the filters';
  if (!bandWords(window) || g.filterHeight * g.filterWidth > MAX_TAPS)
    return 'the rows that a filter spans are too large';
  return acceptsFactors(inputs);
}

const common = { name: 'wasm-depthwise', handles: { add: true, wholeOutput: true } };

const correlating =
  (fn: AnyFunction) =>
  (inputs: BufferArgs, outputs: BufferArgs, context: KernelContext<object, ReturnType<typeof prepare>>) => {
    if (redoneUnlessFinite(fn, inputs.at(1), [inputs, outputs], context)) return;
    context.plan(addressOf(inputs.at(0).tensor), addressOf(inputs.at(1).tensor), addressOf(outputs.at(0).tensor));
  };

const conv = kernel(Conv, 'cpu', {
  ...common,
  accepts: ([x, w], config) => accepts([x, w], geometryOf(x.shape, w.shape, config), forwardWindow),
  plan(inputs, outputs, { config, device }) {
    const g = geometryOf(inputs.at(0).shape, inputs.at(1).shape, config);
    const { dtype, mode } = outputs.at(0);
    const launch = correlation(forwardWindow(g, dtype), {
      batch: g.batch,
      groups: g.groups,
      flipped: false,
      accumulates: mode === 'add',
      targets: g.groupFilters,
      targetStride: g.groupChannels,
      sources: g.groupChannels,
      sourceStride: 1,
    });
    return prepare(device, launch);
  },
  calc: correlating(Conv),
});

const convGradInput = kernel(ConvGradInput, 'cpu', {
  ...common,
  accepts: ([dy, w], config) => accepts([dy, w], geometryOf(config.inputShape, w.shape, config), backwardWindow),
  plan(inputs, outputs, { config, device }) {
    const g = geometryOf(config.inputShape, inputs.at(1).shape, config);
    const { dtype, mode } = outputs.at(0);
    const launch = correlation(backwardWindow(g, dtype), {
      batch: g.batch,
      groups: g.groups,
      flipped: true,
      accumulates: mode === 'add',
      targets: g.groupChannels,
      targetStride: 1,
      sources: g.groupFilters,
      sourceStride: g.groupChannels,
    });
    return prepare(device, launch);
  },
  calc: correlating(ConvGradInput),
});

const convGradFilter = kernel(ConvGradFilter, 'cpu', {
  ...common,
  handles: { wholeOutput: true },
  accepts: ([dy, x], config) => accepts([dy, x], geometryOf(x.shape, config.filterShape, config), forwardWindow),
  plan(inputs, outputs, { config, device }) {
    const g = geometryOf(inputs.at(1).shape, config.filterShape, config);
    const launch = tapSums(forwardWindow(g, outputs.at(0).dtype), g);
    return { parts: launch.parts, run: prepare(device, launch) };
  },
  calc(inputs, outputs, context) {
    const { plan, empty, calc } = context;
    const { shape, dtype } = outputs.at(0);
    const partials = empty([plan.parts, ...shape], dtype);
    plan.run(addressOf(inputs.at(0).tensor), addressOf(inputs.at(1).tensor), addressOf(partials));
    calc(Sum, [partials], outputs, { axis: 0, dtype });
    redoneUnlessFinite(ConvGradFilter, outputs.at(0), [inputs, outputs], context);
  },
});

/** The kernels for depthwise convolutions. */
export const depthwiseKernels = [conv, convGradInput, convGradFilter];
