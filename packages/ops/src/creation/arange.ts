import { OpyardError, castScalar, defineFunction, fitScalar, isInteger, kernel, z } from '@opyard/core';
import type { ConfigOutput, Scalar } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';

const finite = z.scalar().refine((value) => Number.isFinite(Number(value)), 'expected a finite number');

const range = z.object({
  start: finite.default(0).describe('The first value.'),
  stop: finite.describe('The end, which is left out.'),
  step: finite
    .refine((value) => Number(value) !== 0, 'expected a step other than 0')
    .default(1)
    .describe('The distance between values.'),
  dtype: z.dtype().default('int32').describe("The result's dtype."),
});

const isWhole = (value: Scalar) => typeof value !== 'number' || Number.isInteger(value);

/** How many values there are, and the first with the distance to the next. NumPy rounds those two to the dtype. */
function progression({ start, stop, step, dtype }: ConfigOutput<typeof range>) {
  const quotient =
    isWhole(start) && isWhole(stop) && isWhole(step)
      ? Number((BigInt(stop) - BigInt(start) + BigInt(step) - BigInt(Math.sign(Number(step)))) / BigInt(step))
      : Math.ceil((Number(stop) - Number(start)) / Number(step));
  const length = Math.max(0, quotient);
  if (length > 2 ** 31) throw new OpyardError('LIMIT', `It gives at most 2^31 values, not ${length}.`);
  if (!isInteger(dtype)) {
    const first = Number(castScalar(start, dtype));
    const second = Number(castScalar(Number(start) + Number(step), dtype));
    return { length, first, delta: length > 1 ? second - first : 0 };
  }
  const truncated = (value: Scalar) => BigInt(typeof value === 'number' ? Math.trunc(value) : value);
  const first = truncated(start);
  const delta = isWhole(start) && isWhole(step) ? BigInt(step) : truncated(Number(start) + Number(step)) - first;
  if (length > 0) for (const end of [first, first + BigInt(length - 1) * delta]) fitScalar(end, dtype);
  return { length, first, delta };
}

/** Evenly spaced values. */
export const Arange = defineFunction({
  name: 'Arange',
  doc: 'The values from start to before stop, step apart. Fractions need a float dtype.',
  inputs: [],
  outputs: ['y'],
  config: range,
  infer(_, config) {
    if (config.dtype === 'bool') throw new OpyardError('DTYPE_MISMATCH', 'It counts in numbers, not in bool.');
    return [{ shape: [progression(config).length], dtype: config.dtype }];
  },
  examples: [
    { inputs: [], config: { start: 9, stop: 0, step: -3 }, outputs: [{ data: [9, 6, 3], dtype: 'int32' }] },
    { inputs: [], config: { stop: 1, step: 0.25, dtype: 'float32' }, outputs: [[0, 0.25, 0.5, 0.75]] },
  ],
});

const arange = kernel(Arange, 'any', {
  handles: HANDLES_ALL,
  forwards: true,
  plan(_, __, { config }) {
    const { dtype } = config;
    const { length, ...constants } = progression(config);
    const as = workingDType(dtype);
    return { shape: [length], dtype, constants, code: `([i]) => ${as}(first) + ${as}(i) * ${as}(delta)` };
  },
  calc: (inputs, outputs, { plan, calc }) => calc(Generate, inputs, outputs, plan),
});

export const ranges = { functions: { Arange }, kernels: [arange] } satisfies FunctionGroup;
