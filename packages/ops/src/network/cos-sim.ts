import { defineFunction, kernel, z, type DType, type TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, HANDLES_ALL_BUT_OVERLAP, type FunctionGroup } from '../function-group.js';
import { Map, Reduce } from '../primitives/functions.js';
import { FLOATS, expectShape, promoted, twoAxes } from './arguments.js';
import { SUM } from './lowering.js';

const scaling = z.object({ scale: z.number().default(1).describe('Multiplies each cosine.') });

function cosinesShape(x: TensorSpec, y: TensorSpec) {
  const [rows, width] = twoAxes('x', x);
  expectShape('y', y, [y.shape[0] === 1 ? 1 : rows, width]);
  return [rows, 1];
}

const example = {
  x: { shape: [2, 2], data: [3, 4, 0, 2] },
  y: [[1, 0]],
};

/** The cosine similarity of rows. */
export const CosSim = defineFunction({
  name: 'CosSim',
  doc: 'scale times the cosine of each row of x [n, d] with y [n, d] or [1, d], as [n, 1]. A row of zeros gives NaN.',
  inputs: ['x', 'y'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: scaling,
  infer: ([x, y]) => [{ shape: cosinesShape(x, y), dtype: promoted(x, y) }],
  gradient: 'CosSimGrad',
  examples: [{ inputs: [example.x, example.y], config: { scale: 5 }, outputs: [[[3], [0]]] }],
});

/** The gradients of CosSim. */
export const CosSimGrad = defineFunction({
  name: 'CosSimGrad',
  doc: "CosSim's gradients. The input dy belongs to the cosines, and the outputs dx and dy to CosSim's inputs.",
  inputs: ['dy', 'x', 'y'],
  outputs: ['dx', 'dy'],
  dtypes: FLOATS,
  config: scaling,
  infer([dy, x, y]): TensorSpec[] {
    expectShape('dy', dy, cosinesShape(x, y));
    return [x, y].map(({ shape }) => ({ shape, dtype: promoted(dy, x, y) }));
  },
  examples: [
    {
      inputs: [[[1], [1]], example.x, example.y],
      outputs: [{ ...example.x, data: [0.128, -0.096, 0.5, 0] }, [[0, 1.8]]],
    },
  ],
});

const ALONG_ROWS = { axis: 1, keepDims: true, commutative: true };

/**
 * A Reduce that gives each row of x and of y the power of two that brings its greatest element near 1. Scaled by that,
 * which rounds nothing, no square overflows and not all of them underflow.
 */
function units(T: DType) {
  const [bits, fraction, bias] = T === 'float64' ? ['int64', 52, 1023] : ['int32', 23, 127];
  return {
    ...ALONG_ROWS,
    identity: { x: 0, y: 0 },
    load: `(x, y) => {
      const exponent = (value) => int32(toBits(${T}(value)) >> ${fraction}) & ${2 * bias + 1};
      return { x: exponent(x), y: exponent(y) };
    }`,
    code: '(a, b) => ({ x: max(a.x, b.x), y: max(a.y, b.y) })',
    store: `({ x, y }) => {
      const unit = (exponent) => fromBits(${bits}(max(${2 * bias} - exponent, 1)) << ${fraction});
      return [unit(x), unit(y)];
    }`,
  };
}

/** A Reduce over the three products of two rows, each scaled by its unit, which `store` gets. */
export const products = (scale: number, store: string) => ({
  ...ALONG_ROWS,
  constants: { scale },
  identity: { xy: 0, xx: 0, yy: 0 },
  load: '(x, y, unitX, unitY) => { const a = x * unitX, b = y * unitY; return { xy: a * b, xx: a * a, yy: b * b }; }',
  code: '(a, b) => ({ xy: a.xy + b.xy, xx: a.xx + b.xx, yy: a.yy + b.yy })',
  store: `({ xy, xx, yy }) => ${store}`,
});

/** The result, from those products. Rounding can take the cosine of parallel rows past 1. */
export const COSINE = 'scale * clip(xy / sqrt(xx * yy), -1, 1)';

const cosSim = kernel(CosSim, 'any', {
  handles: HANDLES_ALL,
  plan(_, outputs, { config }) {
    const { dtype } = outputs.at(0);
    const cosines = { ...products(config.scale, COSINE), dtype };
    return { units: units(workingDType(dtype)), cosines };
  },
  calc: (inputs, outputs, { plan, call, calc }) =>
    calc(Reduce, [...inputs.all, ...call(Reduce, inputs, plan.units)], outputs, plan.cosines),
});

const cosSimGrad = kernel(CosSimGrad, 'any', {
  handles: HANDLES_ALL_BUT_OVERLAP,
  plan(inputs, outputs, { config }) {
    const { dtype } = outputs.at(0);
    // The part of the other row that is at right angles to this one.
    const code = `(dy, gain, overlap, own, ownUnit, other, otherUnit) =>
      dy * (gain * (other * otherUnit - overlap * (own * ownUnit)) * ownUnit)`;
    return {
      units: units(workingDType(dtype)),
      rows: products(config.scale, '[scale / sqrt(xx * yy), xy / xx, xy / yy]'),
      each: { code, dtype },
      summed: inputs.at(2).shape[0] === 1 && { ...SUM, load: code, axis: 0, keepDims: true, dtype },
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const [dy, x, y] = inputs.all;
    const [unitX, unitY] = call(Reduce, [x!, y!], plan.units);
    const [gain, alongX, alongY] = call(Reduce, [x!, y!, unitX!, unitY!], plan.rows);
    calc(Map, [dy, gain, alongX, x, unitX, y, unitY], [outputs.at(0)], plan.each);
    const swapped = [dy, gain, alongY, y, unitY, x, unitX];
    calc(plan.summed ? Reduce : Map, swapped, [outputs.at(1)], plan.summed || plan.each);
  },
});

/** CosSim and its gradient, with their portable kernels. */
export const cosineSimilarity = {
  functions: { CosSim, CosSimGrad },
  kernels: [cosSim, cosSimGrad],
} satisfies FunctionGroup;
