import { kernel, type AnyFunction, type DType, type Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate, Reduce } from '../primitives/functions.js';
import { SUM, asGenerate } from './lowering.js';
import { AveragePool, AveragePoolGrad, MaxPool, MaxPoolGrad } from './pools.js';
import { WINDOW_BOUNDS, eachCoveringWindow, isPadded, windowsOf, type Windows } from './windows.js';

/** A window of this many pixels, as in global pooling, is worth sharing among threads. */
const LARGE_WINDOW = 64;

/** One value from each window, written twice: as a Generate that walks the window, and as a Reduce. */
interface Summary {
  readonly code: string;
  readonly reduce: object;
}

const firstMaximum = (result: 'best' | 'place'): string => `(image, [n, c, row, column]) => {
  ${WINDOW_BOUNDS}
  const corner = (row * strideY - padTop) * windowWidth + column * strideX - padLeft;
  let best = image.at(n, c, top, left), place = top * windowWidth + left - corner;
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const value = image.at(n, c, y, x);
      const wins = !(value <= best) && !isNaN(best);
      place = wins ? y * windowWidth + x - corner : place;
      best = wins ? value : best;
    }
  }
  return ${result};
}`;

const MAXIMUM: Summary = { code: firstMaximum('best'), reduce: { code: '(a, b) => max(a, b)', commutative: true } };

/** Where in its window the first maximum is, counting along the rows. */
const WINNER: Summary = {
  code: firstMaximum('place'),
  reduce: {
    load: '(best, place) => ({ best, place })',
    code: '(a, b) => !(b.best <= a.best) && !isNaN(a.best) ? b : a',
    store: '({ place }) => place',
  },
};

const mean = (T: DType): Summary => ({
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
  reduce: { ...SUM, load: `(x) => ${T}(x)`, store: '(sum) => sum / (windowHeight * windowWidth)' },
});

/** True if the windows are large and lie side by side within the image, so that a view can give each its own two axes. */
export function suitsReduce(at: Windows): boolean {
  if (at.windowHeight * at.windowWidth < LARGE_WINDOW || isPadded(at)) return false;
  return (at.outHeight === 1 || at.strideY === at.windowHeight) && (at.outWidth === 1 || at.strideX === at.windowWidth);
}

/** The call that summarises each window: its primitive, its view of the images, and its config. */
function planSummary({ code, reduce }: Summary, at: Windows, dtype: DType) {
  const { batch, channels, outHeight, outWidth, windowHeight, windowWidth } = at;
  if (!suitsReduce(at)) {
    const config = { code, dtype, constants: at, shape: [batch, channels, outHeight, outWidth] };
    return { primitive: Generate as AnyFunction, view: (x: Tensor) => x, config };
  }
  const view = (x: Tensor) =>
    x
      .slice(null, null, [0, outHeight * windowHeight], [0, outWidth * windowWidth])
      .reshape([batch, channels, outHeight, windowHeight, outWidth, windowWidth]);
  return { primitive: Reduce as AnyFunction, view, config: { ...reduce, dtype, constants: at, axis: [3, 5] } };
}

const pool = (fn: typeof MaxPool, summary: (T: DType) => Summary) =>
  kernel(fn, 'any', {
    handles: HANDLES_ALL,
    plan(inputs, _, { config }) {
      const { shape, dtype } = inputs.at(0);
      return planSummary(summary(workingDType(dtype)), windowsOf(shape, config), dtype);
    },
    calc: (inputs, outputs, { plan, calc }) =>
      calc(plan.primitive, [plan.view(inputs.at(0).tensor)], outputs, plan.config),
  });

const maxPoolGrad = kernel(MaxPoolGrad, 'any', {
  handles: HANDLES_ALL,
  plan(_, outputs, { config }) {
    const { shape, dtype } = outputs.at(0);
    const constants = windowsOf(shape, config);
    const code = `(dy, winners, [n, c, y, x]) => {
      let sum = ${workingDType(dtype)}(0);
      ${eachCoveringWindow(
        constants,
        `const place = (y + padTop - row * strideY) * windowWidth + x + padLeft - column * strideX;
        if (winners.at(n, c, row, column) === place) sum += dy.at(n, c, row, column);`,
      )}
      return sum;
    }`;
    return { winners: planSummary(WINNER, constants, 'int32'), dx: { shape, dtype, constants, code } };
  },
  calc(inputs, outputs, { plan, calc, empty }) {
    const { primitive, view, config } = plan.winners;
    const winners = empty(inputs.at(0).shape, 'int32');
    calc(primitive, [view(inputs.at(1).tensor)], [winners], config);
    calc(Generate, [inputs.at(0), winners], outputs, plan.dx);
  },
});

const averagePoolGrad = asGenerate(AveragePoolGrad, (T, config) => ({
  constants: windowsOf(config.inputShape, config),
  code: `(dy, [n, c, y, x]) => {
    let sum = ${T}(0);
    ${eachCoveringWindow(
      windowsOf(config.inputShape, config),
      `${WINDOW_BOUNDS}
      sum += ${T}(dy.at(n, c, row, column)) / ((bottom - top) * (right - left));`,
    )}
    return sum;
  }`,
}));

/** The pools and their gradients, with their portable kernels. */
export const pools = {
  functions: { MaxPool, MaxPoolGrad, AveragePool, AveragePoolGrad },
  kernels: [pool(MaxPool, () => MAXIMUM), maxPoolGrad, pool(AveragePool, mean), averagePoolGrad],
} satisfies FunctionGroup;
