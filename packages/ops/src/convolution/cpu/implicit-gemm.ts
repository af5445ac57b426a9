// Conv and its gradients as contractions. The im2col matrix exists only as the axes `taps` by `pixels` of the image.
import { kernel, sizeOf, type BufferArg, type KernelContext, type Shape, type Tensor } from '@opyard/core';
import { addressOf, type CpuDevice } from '@opyard/cpu';
import { Copy } from '../../elementwise/functions.js';
import { isPadded } from '../../network/windows.js';
import { axis, type Axis } from '../../products/cpu/contraction.js';
import { prepareGemm } from '../../products/cpu/gemm.js';
import { elementOf, planSummation } from '../../products/cpu/summation.js';
import { acceptsFactors } from '../../products/cpu/widening.js';
import { geometryOf, type Geometry } from '../geometry.js';
import { Conv, ConvGradFilter, ConvGradInput } from '../functions.js';
import { redoneUnlessFinite } from './non-finite.js';

type Side = 'a' | 'b' | 'c';

/** The gradient of the images is shared out by image and by runs of channels, which have about this many taps. */
const TASK_TAPS = { least: 32, most: 256 };
const ENOUGH_TASKS = 32;

const paddedShape = (g: Geometry): Shape => [
  g.batch,
  g.channels,
  g.padTop + g.height + g.padBottom,
  g.padLeft + g.width + g.padRight,
];
const inside = (padded: Tensor, g: Geometry) =>
  padded.slice(null, null, [g.padTop, g.padTop + g.height], [g.padLeft, g.padLeft + g.width]);

/** The seven axes of a convolution, given which operand the padded images, the filters and Conv's result are. */
function axesOf(g: Geometry, x: Side, w: Side, y: Side) {
  const [, , height, width] = paddedShape(g) as [number, number, number, number];
  const [plane, taps, pixels] = [height * width, g.filterHeight * g.filterWidth, g.outHeight * g.outWidth];
  const filter = g.groupChannels * taps;
  return {
    group: axis(g.groups, { [x]: g.groupChannels * plane, [w]: g.groupFilters * filter, [y]: g.groupFilters * pixels }),
    filter: axis(g.groupFilters, { [w]: filter, [y]: pixels }),
    taps: [
      axis(g.groupChannels, { [x]: plane, [w]: taps }),
      axis(g.filterHeight, { [x]: g.dilationY * width, [w]: g.filterWidth }),
      axis(g.filterWidth, { [x]: g.dilationX, [w]: 1 }),
    ] as const,
    pixels: [
      axis(g.batch, { [x]: g.channels * plane, [y]: g.filters * pixels }),
      axis(g.outHeight, { [x]: g.strideY * width, [y]: g.outWidth }),
      axis(g.outWidth, { [x]: g.strideX, [y]: 1 }),
    ],
  };
}

function padded({ tensor }: BufferArg, g: Geometry, { empty, calc }: Pick<KernelContext, 'empty' | 'calc'>): Tensor {
  if (!isPadded(g)) return tensor;
  const copy = empty(paddedShape(g), tensor.dtype);
  calc(Copy, [tensor], [inside(copy, g)]);
  return copy;
}

function accepts(inputs: readonly BufferArg[], g: Geometry): true | string {
  const [images, results] = [g.channels * g.height * g.width, g.filters * g.outHeight * g.outWidth];
  if (sizeOf(paddedShape(g)) > 2 ** 20 + 4 * g.batch * (images + results)) return 'the padding dwarfs the images';
  return g.batch * images * results === 0 ? 'it needs images that are not empty' : acceptsFactors(inputs);
}

const common = { name: 'wasm', handles: { add: true, wholeOutput: true } };

const conv = kernel(Conv, 'cpu', {
  ...common,
  accepts: ([x, w], config) => accepts([x, w], geometryOf(x.shape, w.shape, config)),
  plan(inputs, outputs, { config, device }) {
    const geometry = geometryOf(inputs.at(0).shape, inputs.at(1).shape, config);
    const { group, filter, taps, pixels } = axesOf(geometry, 'b', 'a', 'c');
    const indices = { batch: [group], rows: [filter], columns: pixels, depth: taps };
    return { geometry, sum: planSummation(device as CpuDevice, indices, outputs.at(0)) };
  },
  calc(inputs, outputs, context) {
    const { geometry, sum } = context.plan;
    if (isPadded(geometry) && redoneUnlessFinite(Conv, inputs.at(1), [inputs, outputs], context)) return;
    sum(inputs.at(1).tensor, padded(inputs.at(0), geometry, context), outputs.at(0), context);
  },
});

const convGradFilter = kernel(ConvGradFilter, 'cpu', {
  ...common,
  handles: { wholeOutput: true },
  accepts: ([dy, x], config) => accepts([dy, x], geometryOf(x.shape, config.filterShape, config)),
  plan(inputs, outputs, { config, device }) {
    const geometry = geometryOf(inputs.at(1).shape, config.filterShape, config);
    const { group, filter, taps, pixels } = axesOf(geometry, 'b', 'c', 'a');
    const indices = { batch: [group], rows: [filter], columns: taps, depth: pixels };
    return { geometry, sum: planSummation(device as CpuDevice, indices, outputs.at(0)) };
  },
  calc(inputs, outputs, context) {
    const { geometry, sum } = context.plan;
    sum(inputs.at(0).tensor, padded(inputs.at(1), geometry, context), outputs.at(0), context);
    if (isPadded(geometry)) redoneUnlessFinite(ConvGradFilter, outputs.at(0), [inputs, outputs], context);
  },
});

/** An axis as equal runs of at most `most`, or of one: the axis that counts them, and the one within each. */
function inRuns({ length, a, b, c }: Axis, most: number): [Axis, Axis] {
  let run = Math.max(1, Math.min(length, Math.floor(most)));
  while (length % run !== 0) run--;
  return [axis(length / run, { a: a * run, b: b * run, c: c * run }), axis(run, { a, b, c })];
}

/** Each tap of each pixel is added to where it was read from, so strides and borders cost no products with zeros. */
const convGradInput = kernel(ConvGradInput, 'cpu', {
  ...common,
  handles: { add: true },
  accepts: ([dy, w], config) => accepts([dy, w], geometryOf(config.inputShape, w.shape, config)),
  plan(inputs, outputs, { config, device }) {
    const geometry = geometryOf(config.inputShape, inputs.at(1).shape, config);
    const { group, filter, taps, pixels } = axesOf(geometry, 'c', 'a', 'b');
    const [channel, down, across] = taps;
    const perChannel = down.length * across.length;
    const forEnoughTasks = Math.max(TASK_TAPS.least / perChannel, (geometry.batch * geometry.channels) / ENOUGH_TASKS);
    const [runs, run] = inRuns(channel, Math.min(TASK_TAPS.most / perChannel, forEnoughTasks));
    const gemm = prepareGemm(device as CpuDevice, {
      element: elementOf(outputs.at(0).dtype),
      batch: [group, runs],
      // Taps that are next to each other come far apart: a load that straddles a recent store stalls.
      rows: [across, down, run],
      columns: pixels,
      depth: [filter],
      mode: 'add',
      overlapping: geometry.outHeight * geometry.outWidth,
    });
    return { geometry, gemm };
  },
  calc(inputs, outputs, { plan: { geometry, gemm }, empty, calc }) {
    const { tensor, dtype } = outputs.at(0);
    const sums = isPadded(geometry) ? empty(paddedShape(geometry), dtype) : tensor;
    gemm(addressOf(inputs.at(1).tensor), addressOf(inputs.at(0).tensor), addressOf(sums));
    if (sums !== tensor) calc(Copy, [inside(sums, geometry)], outputs);
  },
});

/** With one tap, and neither strides nor padding, each pixel's gradient is a plain sum over the filters. */
const pointwiseGradInput = kernel(ConvGradInput, 'cpu', {
  ...common,
  name: 'wasm-1x1',
  accepts([dy, w], config) {
    const g = geometryOf(config.inputShape, w.shape, config);
    const isPointwise = g.filterHeight * g.filterWidth * g.strideY * g.strideX === 1 && !isPadded(g);
    return isPointwise ? accepts([dy, w], g) : 'it needs 1x1 filters, and no strides or padding';
  },
  plan(inputs, outputs, { config, device }) {
    const geometry = geometryOf(config.inputShape, inputs.at(1).shape, config);
    const { group, filter, taps, pixels } = axesOf(geometry, 'c', 'a', 'b');
    const indices = { batch: [group], rows: taps, columns: pixels, depth: [filter] };
    return planSummation(device as CpuDevice, indices, outputs.at(0));
  },
  calc: (inputs, outputs, context) => context.plan(inputs.at(1).tensor, inputs.at(0).tensor, outputs.at(0), context),
});

/** The kernels for convolutions in general. A 1x1 one has a single axis of taps and of pixels, and runs as a MatMul does. */
export const implicitGemmKernels = [conv, convGradInput, pointwiseGradInput, convGradFilter];
