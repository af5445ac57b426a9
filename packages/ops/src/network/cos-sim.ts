import { defineFunction, kernel, z, type DType, type TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { FORWARDS, type Family } from '../family.js';
import { Map, Reduce } from '../primitives/functions.js';
import { FLOATS, expectShape, promoted, twoAxes } from './arguments.js';
import { FORWARDS_IN_TURN, SUM } from './lowering.js';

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

/** A Reduce over the three products of two rows, which `store` gets. */
const products = (T: DType, scale: number, store: string) => ({
  axis: 1,
  keepDims: true,
  commutative: true,
  constants: { scale },
  identity: { xy: 0, xx: 0, yy: 0 },
  load: `(x, y) => ({ xy: ${T}(x) * y, xx: square(${T}(x)), yy: square(${T}(y)) })`,
  code: '(a, b) => ({ xy: a.xy + b.xy, xx: a.xx + b.xx, yy: a.yy + b.yy })',
  store: `({ xy, xx, yy }) => ${store}`,
});

const cosSim = kernel(CosSim, 'any', {
  handles: FORWARDS,
  plan(_, outputs, { config }) {
    const { dtype } = outputs.at(0);
    return { ...products(workingDType(dtype), config.scale, 'scale * xy / (sqrt(xx) * sqrt(yy))'), dtype };
  },
  calc: (inputs, outputs, { plan, calc }) => calc(Reduce, inputs, outputs, plan),
});

const cosSimGrad = kernel(CosSimGrad, 'any', {
  handles: FORWARDS_IN_TURN,
  plan(inputs, outputs, { config }) {
    const { dtype } = outputs.at(0);
    // The part of the other row that is at right angles to this one.
    const code = '(dy, own, other, gain, overlap) => dy * gain * (other - overlap * own)';
    return {
      rows: products(workingDType(dtype), config.scale, '[scale / (sqrt(xx) * sqrt(yy)), xy / xx, xy / yy]'),
      each: { code, dtype },
      summed: inputs.at(2).shape[0] === 1 && { ...SUM, load: code, axis: 0, keepDims: true, dtype },
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const [dy, x, y] = inputs.all;
    const [gain, alongX, alongY] = call(Reduce, [x!, y!], plan.rows);
    calc(Map, [dy, x, y, gain, alongX], [outputs.at(0)], plan.each);
    calc(plan.summed ? Reduce : Map, [dy, y, x, gain, alongY], [outputs.at(1)], plan.summed || plan.each);
  },
});

/** CosSim and its gradient, with their portable kernels. */
export const cosineSimilarity = { functions: { CosSim, CosSimGrad }, kernels: [cosSim, cosSimGrad] } satisfies Family;
