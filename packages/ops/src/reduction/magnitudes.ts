import { dtypesOfKind, kindOf, realOf, z } from '@opyard/core';
import { ROOT, meanDType, workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { defineReduction, overAxes } from './define.js';

const [LogSumExp, logSumExp] = defineReduction({
  name: 'LogSumExp',
  doc: 'log(sum(exp(x))) over axes, without overflow. Integers give float64.',
  config: overAxes,
  dtypes: dtypesOfKind('bool', 'int', 'uint', 'float'),
  dtype: (x) => meanDType(x.dtype),
  // The sum is exp(top) * (1 + rest). Keeping the 1 apart preserves a rest that is tiny beside it.
  reduce: (_, __, { dtype }) => ({
    load: `(x) => ({ top: ${workingDType(dtype)}(x), rest: ${workingDType(dtype)}(0) })`,
    code: `(a, b) => {
      const high = a.top < b.top ? b : a, low = a.top < b.top ? a : b;
      const scale = exp(a.top === b.top ? 0 : low.top - high.top);
      return { top: high.top, rest: high.rest + (1 + low.rest) * scale };
    }`,
    store: '({ top, rest }) => top + log1p(rest)',
    identity: { top: -Infinity, rest: 0 },
  }),
  gradient: 'auto',
  examples: [{ inputs: [[1000, 1000]], outputs: [1000.6931] }],
});

const [Norm, norm] = defineReduction({
  name: 'Norm',
  doc: 'The entrywise norm over axes, sum(abs(x) ** order) ** (1 / order). Integers give float64.',
  config: overAxes.extend({
    order: z
      .scalar()
      .refine((order) => typeof order === 'number' && !Number.isNaN(order), 'expected a number')
      .default(2)
      .describe('Infinity gives the greatest magnitude, -Infinity the least, and 0 the count of nonzero elements.'),
  }),
  dtype: (x) => realOf(meanDType(x.dtype)),
  reduce({ dtype }, { order }) {
    const working = workingDType(meanDType(dtype));
    const x = `${working}(x)`;
    const magnitude = `(x) => abs(${x})`;
    const sum = { code: '(a, b) => a + b', identity: 0 };
    switch (order) {
      case Infinity:
        return { load: magnitude, code: '(a, b) => max(a, b)', identity: 0 };
      case -Infinity:
        return { load: magnitude, code: '(a, b) => min(a, b)' };
      case 0:
        return { ...sum, load: `(x) => ${realOf(working)}(x !== 0)` };
      case 1:
        return { ...sum, load: magnitude };
      case 2: {
        const square = kindOf(dtype) === 'complex' ? 'real(x) ** 2 + imag(x) ** 2' : `${x} ** 2`;
        return { ...sum, load: `(x) => ${square}`, store: ROOT };
      }
      default:
        return { ...sum, load: `${magnitude} ** order`, store: '(sum) => sum ** (1 / order)', constants: { order } };
    }
  },
  gradient: 'auto',
  examples: [
    { inputs: [[3, -4]], outputs: [5] },
    { inputs: [[3, -4]], config: { order: 1 }, outputs: [7] },
  ],
});

export { LogSumExp, Norm };

export const magnitudes = { functions: { LogSumExp, Norm }, kernels: [logSumExp, norm] } satisfies FunctionGroup;
