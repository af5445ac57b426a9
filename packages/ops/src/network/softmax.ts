import { defineFunction, kernel, normalizeAxis, z, type DType, type TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, needs, type FunctionGroup } from '../function-group.js';
import { Map, Reduce, Vectorize } from '../primitives/functions.js';
import { wholeAxis } from '../whole-axis.js';
import { FLOATS, alike } from './arguments.js';
import { SUM } from './lowering.js';

const alongAxis = z.object({ axis: z.int().default(-1).describe('The axis whose elements sum to 1.') });

function along(axis: number, result: TensorSpec): TensorSpec[] {
  normalizeAxis(axis, result.shape.length);
  return [result];
}

/** Exponentials that sum to 1. */
export const Softmax = defineFunction({
  name: 'Softmax',
  doc: 'exp(x) over its sum along an axis. Large values do not overflow, and -Infinity masks an element.',
  inputs: ['x'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: alongAxis,
  infer: ([x], { axis }) => along(axis, alike({ x })),
  gradient: 'SoftmaxGrad',
  chunking: wholeAxis(3),
  examples: [{ inputs: [[1, 2, 3]], outputs: [[0.09003057, 0.24472847, 0.66524096]] }],
});

/** The gradient of Softmax. */
export const SoftmaxGrad = defineFunction({
  name: 'SoftmaxGrad',
  doc: "Softmax's gradient, y * (dy - sum(dy * y)), from its output y.",
  inputs: ['dy', 'y'],
  outputs: ['dx'],
  dtypes: FLOATS,
  config: alongAxis,
  infer: ([dy, y], { axis }) => along(axis, alike({ y, dy })),
  chunking: wholeAxis(3),
  examples: [
    {
      inputs: [
        [4, 0],
        [0.25, 0.75],
      ],
      outputs: [[0.75, -0.75]],
    },
  ],
});

/** The two Reduces that normalise a softmax: the greatest of `x`, then the sum of `exp(x - top)`. */
export function normalisers(T: DType, axis: number) {
  const kept = { axis, keepDims: true, commutative: true };
  return {
    top: { ...kept, load: `(x) => ${T}(x)`, code: '(a, b) => max(a, b)', identity: -Infinity },
    sum: { ...kept, ...SUM, load: '(x, top) => exp(x - top)' },
  };
}

const softmax = kernel(Softmax, 'any', {
  handles: HANDLES_ALL,
  plan(_, outputs, { config }) {
    const { dtype } = outputs.at(0);
    return {
      ...normalisers(workingDType(dtype), config.axis),
      y: { code: '(x, top, sum) => exp(x - top) / sum', dtype },
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const x = inputs.at(0);
    const [top] = call(Reduce, [x], plan.top);
    calc(Map, [x, top, ...call(Reduce, [x, top!], plan.sum)], outputs, plan.y);
  },
});

const softmaxGrad = kernel(SoftmaxGrad, 'any', {
  handles: HANDLES_ALL,
  plan(_, outputs, { config: { axis } }) {
    const { dtype } = outputs.at(0);
    return {
      mean: { ...SUM, axis, keepDims: true, load: `(dy, y) => ${workingDType(dtype)}(dy) * y` },
      dx: { code: '(dy, y, mean) => y * (dy - mean)', dtype },
    };
  },
  calc: (inputs, outputs, { plan, call, calc }) =>
    calc(Map, [...inputs, ...call(Reduce, [inputs.at(0), inputs.at(1)], plan.mean)], outputs, plan.dx),
});

/** A kernel that takes each row of the last axis in one run. */
const byRows = (fn: typeof Softmax | typeof SoftmaxGrad, signature: string, code: (T: DType) => string) =>
  kernel(fn, 'any', {
    name: 'tiles',
    handles: HANDLES_ALL,
    accepts([{ shape, size }], { axis }, offer) {
      if (size === 0 || normalizeAxis(axis, shape.length) < shape.length - 1) return 'it needs a last axis to sum';
      return needs(Vectorize, offer);
    },
    plan(_, outputs) {
      const { dtype } = outputs.at(0);
      return { signature, dtype, code: code(workingDType(dtype)) };
    },
    calc: (inputs, outputs, { plan, calc }) => calc(Vectorize, inputs, outputs, plan),
  });

const rowKernels = [
  byRows(Softmax, '(n)->(n)', (T) => `(x) => { const e = exp(${T}(x) - x.max()); return e * (1 / e.sum()); }`),
  byRows(SoftmaxGrad, '(n),(n)->(n)', (T) => `(dy, y) => y * (dy - (${T}(dy) * y).sum())`),
];

/** Softmax and its gradient, with their portable kernels. */
export const softmaxes = {
  functions: { Softmax, SoftmaxGrad },
  kernels: [softmax, softmaxGrad, ...rowKernels],
} satisfies FunctionGroup;
