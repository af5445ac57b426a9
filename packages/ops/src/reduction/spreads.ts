import { defineFunction, kernel, kindOf, normalizeAxes, realOf, reducedShape, sizeOf, z } from '@opyard/core';
import type { ConfigOutput, TensorSpec } from '@opyard/core';
import { ROOT, meanDType, workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Reduce } from '../primitives/functions.js';
import { overAxes } from './define.js';
import { Mean } from './totals.js';

const withDdof = overAxes.extend({
  ddof: z.number().default(0).describe('Taken from the count to give the divisor: 1 for the estimate from a sample.'),
});

/**
 * The corrected two-pass algorithm: square the distances from the mean, then take off what the rounding of the mean
 * added, which the sum of the distances reveals. The size of the mean then has no effect on the error.
 */
function spread(name: 'Var' | 'Std', what: string, finish: string, expected: number) {
  function passesOf({ shape, dtype }: TensorSpec, { axis, keepDims, ddof }: ConfigOutput<typeof withDdof>) {
    const working = workingDType(meanDType(dtype));
    const count = sizeOf(normalizeAxes(axis, shape.length).map((each) => shape[each]!));
    const times = (a: string, b: string) => (kindOf(dtype) === 'complex' ? `real(${a} * conj(${b}))` : `${a} * ${b}`);
    return {
      mean: { axis, keepDims: true, dtype: working },
      distances: {
        axis,
        keepDims,
        dtype: realOf(meanDType(dtype)),
        commutative: true,
        constants: { count: Math.max(1, count), divisor: Math.max(0, count - ddof) },
        identity: { sum: 0, squares: 0 },
        load: `(x, mean) => { const d = ${working}(x) - mean; return { sum: d, squares: ${times('d', 'd')} }; }`,
        code: '(a, b) => ({ sum: a.sum + b.sum, squares: a.squares + b.squares })',
        store: `({ sum, squares }) => {
            const corrected = isFinite(squares) ? max(squares - ${times('(sum / count)', 'sum')}, 0) : squares;
            return ${finish}(corrected / divisor);
          }`,
      },
    };
  }
  const fn = defineFunction({
    name,
    doc: `The ${what} over axes. It is accurate around any mean. Integers give float64.`,
    inputs: ['x'],
    outputs: ['y'],
    config: withDdof,
    infer: ([{ shape, dtype }], { axis, keepDims }) => [
      { shape: reducedShape(shape, normalizeAxes(axis, shape.length), keepDims), dtype: realOf(meanDType(dtype)) },
    ],
    chunking: {
      calls([x], config, call) {
        const { mean, distances } = passesOf(x, config);
        return call(Reduce, [x, ...call(Mean, [x], mean)], distances);
      },
    },
    gradient: 'auto',
    examples: [{ inputs: [[50_000, 50_004]], outputs: [expected] }],
  });
  const portable = kernel(fn, 'any', {
    handles: HANDLES_ALL,
    plan: (inputs, _, { config }) => passesOf(inputs.at(0), config),
    calc(inputs, outputs, { plan, call, calc }) {
      const x = inputs.at(0).tensor;
      calc(Reduce, [x, ...call(Mean, [x], plan.mean)], outputs, plan.distances);
    },
  });
  return [fn, portable] as const;
}

const [Var, variance] = spread('Var', 'variance', '', 4);
const [Std, deviation] = spread('Std', 'standard deviation', `(${ROOT})`, 2);

export { Std, Var };

export const spreads = { functions: { Var, Std }, kernels: [variance, deviation] } satisfies FunctionGroup;
