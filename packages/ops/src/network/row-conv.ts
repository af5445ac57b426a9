import { defineFunction, kernel, type TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, HANDLES_ALL_BUT_OVERLAP, type FunctionGroup } from '../function-group.js';
import { Generate, Reduce } from '../primitives/functions.js';
import { REALS, expectShape, promoted, twoAxes } from './arguments.js';
import { SUM } from './lowering.js';
import { EXAMPLE_BATCH, checkOffsets, locate } from './sequences.js';

/** The filter's gradient is summed over this many rows at a time. */
const ROWS_PER_PART = 64;

function checkArguments(x: TensorSpec, offsets: TensorSpec, w: TensorSpec): void {
  expectShape('w', w, [twoAxes('w', w)[0], twoAxes('x', x)[1]]);
  checkOffsets(offsets);
}

const example = { ...EXAMPLE_BATCH, w: [[2], [10]] };

/** The lookahead convolution of sequences. */
export const RowConv = defineFunction({
  name: 'RowConv',
  doc: 'The lookahead convolution of sequences x [rows, d]: y[t, i] = sum over j of w[j, i] * x[t + j, i], within each sequence.',
  inputs: ['x', 'offsets', 'w'],
  outputs: ['y'],
  dtypes: REALS,
  infer([x, offsets, w]) {
    checkArguments(x, offsets, w);
    return [{ shape: x.shape, dtype: promoted(x, w) }];
  },
  gradient: 'RowConvGrad',
  examples: [{ inputs: [example.x, example.offsets, example.w], outputs: [[[22], [4], [6]]] }],
});

/** The gradients of RowConv. */
export const RowConvGrad = defineFunction({
  name: 'RowConvGrad',
  doc: "RowConv's gradients.",
  inputs: ['dy', 'x', 'offsets', 'w'],
  outputs: ['dx', 'dw'],
  dtypes: REALS,
  infer([dy, x, offsets, w]): TensorSpec[] {
    checkArguments(x, offsets, w);
    expectShape('dy', dy, x.shape);
    return [x, w].map(({ shape }) => ({ shape, dtype: promoted(dy, x, w) }));
  },
  examples: [
    {
      inputs: [[[1], [1], [1]], example.x, example.offsets, example.w],
      outputs: [
        [[2], [12], [2]],
        [[6], [2]],
      ],
    },
  ],
});

const rowConv = kernel(RowConv, 'any', {
  handles: HANDLES_ALL,
  plan(_, outputs) {
    const { shape, dtype } = outputs.at(0);
    const code = `(x, w, ends, [t, i]) => {
      const taps = min(w.shape[0], ends.at(t) - t);
      let sum = ${workingDType(dtype)}(0);
      for (let j = 0; j < taps; j++) sum += castLike(sum, w.at(j, i)) * x.at(t + j, i);
      return sum;
    }`;
    return { shape, dtype, code };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const { ends } = locate(call, inputs.at(1), plan.shape[0]!);
    calc(Generate, [inputs.at(0), inputs.at(2), ends], outputs, plan);
  },
});

const rowConvGrad = kernel(RowConvGrad, 'any', {
  handles: HANDLES_ALL_BUT_OVERLAP,
  plan(inputs, outputs) {
    const { shape, dtype } = outputs.at(0);
    const dx = `(dy, w, starts, [t, i]) => {
      const taps = min(w.shape[0], t - starts.at(t) + 1);
      let sum = ${workingDType(dtype)}(0);
      for (let j = 0; j < taps; j++) sum += castLike(sum, w.at(j, i)) * dy.at(t - j, i);
      return sum;
    }`;
    const partials = `(dy, x, ends, [part, j, i]) => {
      let sum = ${workingDType(dtype)}(0);
      for (let t = part * ${ROWS_PER_PART}; t < (part + 1) * ${ROWS_PER_PART}; t++) {
        if (t + j < ends.at(t)) sum += castLike(sum, dy.at(t, i)) * x.at(t + j, i);
      }
      return sum;
    }`;
    return {
      dx: { shape, dtype, code: dx },
      partials: { shape: [Math.ceil(shape[0]! / ROWS_PER_PART), ...inputs.at(3).shape], code: partials },
      dw: { ...SUM, axis: 0, dtype },
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const [dy, x, offsets, w] = inputs.all;
    const { starts, ends } = locate(call, offsets!, dy!.shape[0]!);
    calc(Generate, [dy, w, starts], [outputs.at(0)], plan.dx);
    calc(Reduce, call(Generate, [dy!, x!, ends], plan.partials), [outputs.at(1)], plan.dw);
  },
});

/** RowConv and its gradient, with their portable kernels. */
export const rowConvolution = {
  functions: { RowConv, RowConvGrad },
  kernels: [rowConv, rowConvGrad],
} satisfies FunctionGroup;
