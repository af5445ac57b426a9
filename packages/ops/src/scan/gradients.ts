// A scan's gradient is a scan in the other direction.
import type { Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { gradientKernel } from '../gradient-kernel.js';
import { Map, Scan } from '../primitives/functions.js';
import { CumMax, CumMin, CumProd, CumSum } from './cumulative.js';

const cumSum = gradientKernel(CumSum, ([dy], give, { config: { axis, exclusive, reverse }, call }) =>
  give(0, ({ shape }) => call(CumSum, [dy!], { axis, exclusive, reverse: !reverse })[0].reshape(shape)),
);

/**
 * For a scan whose step is `next = step(last, x)`. `slopes` gives that step's slopes along `last` and along `x`. What
 * comes back to each result is then a linear recurrence, which needs no division, and so is exact at zeros.
 */
const recurring = (fn: typeof CumProd | typeof CumMin, slopes: string) =>
  gradientKernel(fn, ([seed, given], give, { config, call }) =>
    give(0, ({ shape }) => {
      const [dy, T] = [seed!.tensor, workingDType(seed!.dtype)];
      const [{ axis = 0, exclusive, reverse }, x] = [config, given!.tensor.reshape(dy.shape).cast(T)];
      const [last] = call(fn as typeof CumMin, [x], { axis, reverse, exclusive: true });
      const [carried, own] = call(Map, [last, x], { code: slopes, dtype: T }) as [Tensor, Tensor];
      const later = call(Scan, [carried, dy], {
        axis,
        reverse: !reverse,
        exclusive: true,
        load: `(slope, dy) => ({ slope, sum: ${exclusive ? `${T}(dy)` : 'slope * dy'} })`,
        code: '(a, b) => ({ slope: a.slope * b.slope, sum: a.sum * b.slope + b.sum })',
        store: '({ sum }) => sum',
        identity: { slope: 1, sum: 0 },
      });
      const code = `(own, dy, later) => own * ${exclusive ? 'later' : '(dy + later)'}`;
      return call(Map, [own, dy, ...later], { code })[0]!.reshape(shape);
    }),
  );

export const gradients = {
  functions: {},
  kernels: [
    cumSum,
    recurring(CumProd, '(last, x) => [x, last]'),
    recurring(CumMin, '(last, x) => [x >= last, x < last]'),
    recurring(CumMax, '(last, x) => [x <= last, x > last]'),
  ],
} satisfies FunctionGroup;
