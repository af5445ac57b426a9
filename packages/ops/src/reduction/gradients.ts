// The gradients of the reductions whose combiners neither add nor take an extreme.
import { normalizeAxes, reducedShape, type BufferArg } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { gradientKernel } from '../gradient-kernel.js';
import { Map, Reduce } from '../primitives/functions.js';
import { LogSumExp } from './magnitudes.js';
import { Max, Prod } from './totals.js';

/** The reduced axes of x, and dy in a shape that broadcasts along them. */
function along(dy: BufferArg, x: BufferArg, given: number | readonly number[] | undefined) {
  const axis = normalizeAxes(given, x.shape.length);
  return { kept: { axis, keepDims: true }, seed: dy.tensor.reshape(reducedShape(x.shape, axis, true)) };
}

// The product of the others. Zeros are counted apart, so that nothing divides by one.
const prod = gradientKernel(Prod, ([dy, x], give, { config, call, calc }) =>
  give(0, (dx) => {
    const { kept, seed } = along(dy!, x!, config.axis);
    const totals = call(Reduce, [x!], {
      ...kept,
      load: `(x) => ({ product: ${workingDType(dy!.dtype)}(x === 0 ? 1 : x), zeros: int32(x === 0) })`,
      code: '(a, b) => ({ product: a.product * b.product, zeros: min(a.zeros + b.zeros, 2) })',
      store: '({ product, zeros }) => [product, zeros]',
      commutative: true,
    });
    const code = '(dy, x, product, zeros) => (zeros > int32(x === 0) ? 0 : dy * (x === 0 ? product : product / x))';
    calc(Map, [seed, x!, ...totals], [dx], { code, dtype: dx.dtype });
  }),
);

// The softmax. exp(x - y) would lose it to the rounding of a large y.
const logSumExp = gradientKernel(LogSumExp, ([dy, x], give, { config, call, calc }) =>
  give(0, (dx) => {
    const { kept, seed } = along(dy!, x!, config.axis);
    const [[top], weight] = [call(Max, [x!], kept), `exp(${workingDType(dx.dtype)}(x) - top)`];
    const adding = { ...kept, load: `(x, top) => ${weight}`, code: '(a, b) => a + b', commutative: true };
    const code = `(dy, x, top, sum) => (dy / sum) * ${weight}`;
    calc(Map, [seed, x!, top, ...call(Reduce, [x!, top], adding)], [dx], { code, dtype: dx.dtype });
  }),
);

export const gradients = { functions: {}, kernels: [prod, logSumExp] } satisfies FunctionGroup;
