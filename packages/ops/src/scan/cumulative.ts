import { defineFunction, kernel, normalizeAxis, sizeOf, z } from '@opyard/core';
import { FORWARDS, type Family } from '../family.js';
import { Scan } from '../primitives/index.js';
import { loadAs, totalDType } from '../reduction/define.js';

/** The running sum along an axis. */
export const CumSum = defineFunction({
  name: 'CumSum',
  doc: 'The running sum along an axis. Integers accumulate in 64 bits.',
  inputs: ['x'],
  outputs: ['y'],
  config: Scan.config.pick({ axis: true, exclusive: true, reverse: true }).extend({
    dtype: z.dtype().optional().describe('The dtype to accumulate in, and of the result.'),
  }),
  infer([x], { axis, dtype = totalDType(x.dtype) }) {
    if (axis !== undefined) normalizeAxis(axis, x.shape.length);
    return [{ shape: axis === undefined ? [sizeOf(x.shape)] : x.shape, dtype }];
  },
  examples: [{ inputs: [[1, 2, 3]], outputs: [[1, 3, 6]] }],
});

const cumSum = kernel(CumSum, 'any', {
  handles: FORWARDS,
  plan(inputs, outputs, { config }) {
    const { dtype } = outputs.at(0);
    const axis = inputs.at(0).shape.length === 1 ? 0 : config.axis;
    return { ...config, axis, dtype, load: loadAs(dtype), code: '(a, b) => a + b', identity: 0, commutative: true };
  },
  calc: (inputs, outputs, { plan, calc }) => calc(Scan, inputs, outputs, plan),
});

export const cumulative = { functions: { CumSum }, kernels: [cumSum] } satisfies Family;
