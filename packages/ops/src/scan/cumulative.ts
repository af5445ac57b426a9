import { defineFunction, kernel, normalizeAxis, sizeOf, z } from '@opyard/core';
import type { ConfigOutput, DType, Example, Scalar, TensorSpec } from '@opyard/core';
import { loadAs, totalDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Scan } from '../primitives/functions.js';

const alongAxis = z.object({
  axis: z.int().optional().describe('The axis to run along; if left out, x is flattened.'),
  exclusive: z.boolean().default(false).describe('Leaves each element out of its own result.'),
  reverse: z.boolean().default(false).describe('Runs from the end.'),
});

const withDType = alongAxis.extend({
  dtype: z.dtype().optional().describe('The dtype to accumulate in, and of the result.'),
});

interface Running<Schema> {
  readonly name: string;
  readonly doc: string;
  readonly config: Schema;
  /** The result's dtype, where the config names none. */
  readonly dtype: (x: DType) => DType;
  readonly code: string;
  /** What an exclusive scan starts with. */
  readonly identity: (dtype: DType) => Scalar;
  readonly example: Example<never>;
}

function defineRunning<Schema extends typeof alongAxis | typeof withDType>(running: Running<Schema>) {
  const { name, doc, config, code, example } = running;
  function scanOf(x: TensorSpec, given: object) {
    const { axis, dtype = running.dtype(x.dtype) } = given as ConfigOutput<typeof withDType>;
    const fold = { load: loadAs(dtype), code, identity: running.identity(dtype), commutative: true };
    return { ...given, ...fold, axis: x.shape.length === 1 ? 0 : axis, dtype };
  }
  const fn = defineFunction({
    name,
    doc,
    inputs: ['x'],
    outputs: ['y'],
    config,
    infer([x], given) {
      const { axis, dtype = running.dtype(x.dtype) } = given as ConfigOutput<typeof withDType>;
      if (axis !== undefined) normalizeAxis(axis, x.shape.length);
      return [{ shape: axis === undefined ? [sizeOf(x.shape)] : x.shape, dtype }];
    },
    chunking: { calls: ([x], given, call) => call(Scan, [x], scanOf(x, given)) },
    gradient: 'auto',
    examples: [example],
  });
  const portable = kernel(name, 'any', {
    handles: HANDLES_ALL,
    plan: (inputs, _, { config: given }) => scanOf(inputs.at(0), given),
    calc: (inputs, outputs, { plan, calc }) => calc(Scan, [inputs.at(0).tensor], outputs, plan),
  });
  return [fn, portable] as const;
}

const [CumSum, cumSum] = defineRunning({
  name: 'CumSum',
  doc: 'The running sum along an axis. Integers accumulate in 64 bits.',
  config: withDType,
  dtype: totalDType,
  code: '(a, b) => a + b',
  identity: () => 0,
  example: { inputs: [[1, 2, 3]], outputs: [[1, 3, 6]] },
});

const [CumProd, cumProd] = defineRunning({
  name: 'CumProd',
  doc: 'The running product along an axis. Integers accumulate in 64 bits.',
  config: withDType,
  dtype: totalDType,
  code: '(a, b) => a * b',
  identity: () => 1,
  example: { inputs: [[2, 3, 4]], outputs: [[2, 6, 24]] },
});

const [CumMin, cumMin] = defineRunning({
  name: 'CumMin',
  doc: "The least element so far along an axis. A NaN wins. An exclusive one starts with the dtype's greatest value.",
  config: alongAxis,
  dtype: (x) => x,
  code: '(a, b) => min(a, b)',
  identity: () => Infinity,
  example: { inputs: [[3, 4, 1, 2]], outputs: [[3, 3, 1, 1]] },
});

const [CumMax, cumMax] = defineRunning({
  name: 'CumMax',
  doc: "The greatest element so far along an axis. A NaN wins. An exclusive one starts with the dtype's least value.",
  config: alongAxis,
  dtype: (x) => x,
  code: '(a, b) => max(a, b)',
  identity: (dtype) => (dtype === 'bool' ? false : -Infinity),
  example: { inputs: [[3, 1, 4, 2]], outputs: [[3, 3, 4, 4]] },
});

export { CumMax, CumMin, CumProd, CumSum };

export const cumulative = {
  functions: { CumSum, CumProd, CumMin, CumMax },
  kernels: [cumSum, cumProd, cumMin, cumMax],
} satisfies FunctionGroup;
