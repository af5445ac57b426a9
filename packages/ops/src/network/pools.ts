import { OpyardError, defineFunction, kernel, z, type Shape, type TensorSpec } from '@opyard/core';
import { paddings, pair } from '../convolution/geometry.js';
import { FORWARDS, type Family } from '../family.js';
import { Generate } from '../primitives/index.js';
import { FLOATS, REALS, expectShape, promoted, wide } from './arguments.js';
import { asGenerate } from './lowering.js';
import { WINDOW_BOUNDS, eachCoveringWindow, windowsOf, type Placement } from './windows.js';

const pooling = z.object({
  window: pair.describe("The window's height and width."),
  strides: pair.optional().describe("The window's step down and across; its own size if left out."),
  paddings,
});

/** The shape that pooling gives. Padding is not counted, so every window must cover a pixel. */
function pooledShape(shape: Shape, config: Placement): Shape {
  const { batch, channels, height, width, outHeight, outWidth } = windowsOf(shape, config);
  if (config.paddings.some((padding, side) => padding >= config.window[side % 2]!)) {
    throw new OpyardError(
      'BAD_CONFIG',
      `The paddings [${config.paddings.join(',')}] must be less than the window [${config.window.join(',')}].`,
    );
  }
  if (height === 0 || width === 0)
    throw new OpyardError('SHAPE_MISMATCH', `A ${height}x${width} image has no pixel to pool.`);
  return [batch, channels, outHeight, outWidth];
}

const image = { shape: [1, 1, 2, 4], data: [1, 6, 3, 4, 5, 2, 8, 7] };
const pooled = (...data: number[]) => ({ shape: [1, 1, 1, 2], data });
const overlapping = { window: [2, 3], strides: [1, 1] };

/** The greatest value of each window. */
export const MaxPool = defineFunction({
  name: 'MaxPool',
  doc: 'The greatest value in each window of images [N, C, H, W]. Sizes round down, padding is not counted, and a NaN wins.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: REALS,
  config: pooling,
  infer: ([x], config) => [{ shape: pooledShape(x.shape, config), dtype: x.dtype }],
  gradient: 'MaxPoolGrad',
  examples: [
    { inputs: [image], config: { window: [2, 2] }, outputs: [pooled(6, 8)] },
    { inputs: [image], config: overlapping, outputs: [pooled(8, 8)] },
  ],
});

/** The gradient of MaxPool. */
export const MaxPoolGrad = defineFunction({
  name: 'MaxPoolGrad',
  doc: "MaxPool's gradient: each window's dy goes to its first maximum.",
  inputs: ['dy', 'x'],
  outputs: ['dx'],
  dtypes: REALS,
  config: pooling,
  infer([dy, x], config): TensorSpec[] {
    expectShape('dy', dy, pooledShape(x.shape, config));
    return [{ shape: x.shape, dtype: promoted(dy, x) }];
  },
  examples: [
    {
      inputs: [pooled(1, 2), image],
      config: { window: [2, 2] },
      outputs: [{ ...image, data: [0, 1, 0, 0, 0, 0, 2, 0] }],
    },
  ],
});

/** The mean of each window. */
export const AveragePool = defineFunction({
  name: 'AveragePool',
  doc: 'The mean of each window of images [N, C, H, W]. Sizes round down, and padding is not counted.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: pooling,
  infer: ([x], config) => [{ shape: pooledShape(x.shape, config), dtype: x.dtype }],
  gradient: 'AveragePoolGrad',
  examples: [
    { inputs: [image], config: { window: [2, 2] }, outputs: [pooled(3.5, 5.5)] },
    { inputs: [image], config: { window: [2, 3], paddings: [0, 1] }, outputs: [pooled(3.5, 5.5)] },
  ],
});

/** The gradient of AveragePool. */
export const AveragePoolGrad = defineFunction({
  name: 'AveragePoolGrad',
  doc: "AveragePool's gradient: each window's dy is shared among its pixels.",
  inputs: ['dy'],
  outputs: ['dx'],
  dtypes: FLOATS,
  config: pooling.extend({ inputShape: z.shape().describe("The shape of AveragePool's x.") }),
  infer([dy], config): TensorSpec[] {
    expectShape('dy', dy, pooledShape(config.inputShape, config));
    return [{ shape: config.inputShape, dtype: dy.dtype }];
  },
  examples: [
    {
      inputs: [pooled(6, 12)],
      config: { ...overlapping, inputShape: image.shape },
      outputs: [{ ...image, data: [1, 3, 3, 2, 1, 3, 3, 2] }],
    },
  ],
});

/** Kernel code that finds the first maximum of a window, as `best` and its position in the plane, `where`. */
const firstMaximum = (result: 'best' | 'where') => `(image, [n, c, row, column]) => {
  ${WINDOW_BOUNDS}
  let best = image.at(n, c, top, left), where = top * width + left;
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const value = image.at(n, c, y, x);
      const wins = !(value <= best) && !isNaN(best);
      where = wins ? y * width + x : where;
      best = wins ? value : best;
    }
  }
  return ${result};
}`;

const maxPool = asGenerate(MaxPool, (_, config, inputs) => ({
  code: firstMaximum('best'),
  constants: windowsOf(inputs.at(0).shape, config),
}));

const maxPoolGrad = kernel(MaxPoolGrad, 'any', {
  handles: FORWARDS,
  plan(inputs, outputs, { config }) {
    const { shape, dtype } = outputs.at(0);
    const constants = windowsOf(shape, config);
    const code = `(dy, winners, [n, c, y, x]) => {
      let sum = ${wide(dtype)}(0);
      ${eachCoveringWindow('sum += winners.at(n, c, row, column) === y * width + x ? dy.at(n, c, row, column) : 0;')}
      return sum;
    }`;
    return {
      winners: { shape: inputs.at(0).shape, constants, code: firstMaximum('where') },
      dx: { shape, dtype, constants, code },
    };
  },
  calc: (inputs, outputs, { plan, call, calc }) =>
    calc(Generate, [inputs.at(0), ...call(Generate, [inputs.at(1)], plan.winners)], outputs, plan.dx),
});

const averagePool = asGenerate(AveragePool, (T, config, inputs) => ({
  constants: windowsOf(inputs.at(0).shape, config),
  code: `(image, [n, c, row, column]) => {
    ${WINDOW_BOUNDS}
    let total = ${T}(0);
    for (let y = top; y < bottom; y++) {
      let sum = ${T}(0);
      for (let x = left; x < right; x++) sum += image.at(n, c, y, x);
      total += sum;
    }
    return total / ((bottom - top) * (right - left));
  }`,
}));

const averagePoolGrad = asGenerate(AveragePoolGrad, (T, config) => ({
  constants: windowsOf(config.inputShape, config),
  code: `(dy, [n, c, y, x]) => {
    let sum = ${T}(0);
    ${eachCoveringWindow(`${WINDOW_BOUNDS}
      sum += ${T}(dy.at(n, c, row, column)) / ((bottom - top) * (right - left));`)}
    return sum;
  }`,
}));

export const pools = {
  functions: { MaxPool, MaxPoolGrad, AveragePool, AveragePoolGrad },
  kernels: [maxPool, maxPoolGrad, averagePool, averagePoolGrad],
} satisfies Family;
