import { OpyardError, defineFunction, formatSpec, kernel } from '@opyard/core';
import type { AnyFunction, DType, KernelContext, Tensor, TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, needs, type FunctionGroup } from '../function-group.js';
import { Generate, Map, Reduce, Vectorize } from '../primitives/functions.js';
import { namingStrays, type Allowed } from '../strays.js';
import { FLOATS, expectIntegers, expectShape, promoted } from './arguments.js';
import { normalisers } from './softmax.js';

/** The labels of so many classes. */
export const labelsFor = (classes: number): Allowed => ({
  least: 0,
  greatest: classes - 1,
  refuse: (label) => `The label ${label} is outside the ${classes} classes. Use 0 to ${classes - 1}.`,
});

function checkLabels(logits: TensorSpec, labels: TensorSpec): void {
  if (!logits.shape.at(-1)) {
    throw new OpyardError('SHAPE_MISMATCH', `'logits' needs a last axis of classes, but is ${formatSpec(logits)}.`);
  }
  expectShape('labels', labels, logits.shape.slice(0, -1));
  expectIntegers('labels', labels);
}

const example = {
  logits: { shape: [2, 3], data: [1, 2, 3, 0, 0, 0] },
  labels: { dtype: 'int32', data: [2, 0] },
} as const;

/** The loss of a classifier. */
export const SoftmaxCrossEntropy = defineFunction({
  name: 'SoftmaxCrossEntropy',
  doc: 'The loss of each row of logits [..., classes]: -log of its softmax at its label, which counts from 0.',
  inputs: ['logits', 'labels'],
  outputs: ['y'],
  dtypes: FLOATS,
  infer([logits, labels]) {
    checkLabels(logits, labels);
    return [{ shape: labels.shape, dtype: logits.dtype }];
  },
  gradient: 'SoftmaxCrossEntropyGrad',
  examples: [{ inputs: [example.logits, example.labels], outputs: [[0.40760596, 1.09861229]] }],
});

/** The gradient of SoftmaxCrossEntropy. */
export const SoftmaxCrossEntropyGrad = defineFunction({
  name: 'SoftmaxCrossEntropyGrad',
  doc: "SoftmaxCrossEntropy's gradient: each row's dy times its softmax less 1 at its label.",
  inputs: ['dy', 'logits', 'labels'],
  outputs: ['dlogits'],
  dtypes: FLOATS,
  infer([dy, logits, labels]) {
    checkLabels(logits, labels);
    expectShape('dy', dy, labels.shape);
    return [{ shape: logits.shape, dtype: promoted(dy, logits) }];
  },
  examples: [
    {
      inputs: [[1, 3], example.logits, example.labels],
      outputs: [{ shape: [2, 3], data: [0.09003057, 0.24472847, -0.33475904, -2, 1, 1] }],
    },
  ],
});

const CHECK_LABEL = `check(label >= 0 && int64(label) < classes, 'A label is negative, or not less than the number of classes.');`;

/** The labels are checked in the first call, so that a bad one leaves the outputs as they were. */
function planRows({ shape }: TensorSpec, T: DType) {
  const { top, sum } = normalisers(T, -1);
  const load = `(x, label) => {
    ${CHECK_LABEL}
    return ${T}(x);
  }`;
  return { top: { ...top, load, constants: { classes: shape.at(-1)! } }, sum };
}

const column = (x: Tensor) => x.reshape([...x.shape, 1]);

function normalise(
  context: Pick<KernelContext, 'call' | 'device'>,
  logits: Tensor,
  labels: Tensor,
  plan: ReturnType<typeof planRows>,
) {
  const { call } = context;
  const [top] = namingStrays(labels, labelsFor(logits.shape.at(-1)!), context, () =>
    call(Reduce, [logits, column(labels)], plan.top),
  );
  return [top, ...call(Reduce, [logits, top!], plan.sum)];
}

const crossEntropy = kernel(SoftmaxCrossEntropy, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, outputs) {
    const { shape, dtype } = outputs.at(0);
    const code =
      '(logits, labels, top, sum, row) => log(sum.at(row, 0)) + (top.at(row, 0) - logits.at(row, labels.at(row)))';
    return { rows: planRows(inputs.at(0), workingDType(dtype)), y: { shape, dtype, code } };
  },
  calc(inputs, outputs, context) {
    const { plan, calc } = context;
    const [logits, labels] = [inputs.at(0).tensor, inputs.at(1).tensor];
    calc(Generate, [logits, labels, ...normalise(context, logits, labels, plan.rows)], outputs, plan.y);
  },
});

const crossEntropyGrad = kernel(SoftmaxCrossEntropyGrad, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, outputs) {
    const { shape, dtype } = outputs.at(0);
    const code = `(dy, logit, label, top, sum, position) => {
      const share = exp(logit - top) / sum;
      return dy * (int32(label) === position ? share - 1 : share);
    }`;
    return {
      rows: planRows(inputs.at(1), workingDType(dtype)),
      classes: { shape: shape.slice(-1), code: '([k]) => k' },
      dlogits: { dtype, code },
    };
  },
  calc(inputs, outputs, context) {
    const { plan, call, calc } = context;
    const [dy, logits, labels] = inputs.all.map(({ tensor }) => tensor) as [Tensor, Tensor, Tensor];
    const rows = normalise(context, logits, labels, plan.rows);
    calc(
      Map,
      [column(dy), logits, column(labels), ...rows, ...call(Generate, [], plan.classes)],
      outputs,
      plan.dlogits,
    );
  },
});

/** A kernel that takes each row in one run. Its last inputs are the logits and the labels. */
const byRows = (fn: AnyFunction, signature: string, code: (T: DType) => string) =>
  kernel(fn, 'any', {
    name: 'tiles',
    handles: HANDLES_ALL,
    accepts: (_, __, offer) => needs(Vectorize, offer),
    plan(inputs, outputs) {
      const [{ dtype }, classes] = [outputs.at(0), inputs.all.at(-2)!.shape.at(-1)!];
      return {
        labels: { constants: { classes }, code: `(label) => { ${CHECK_LABEL} return int32(label); }` },
        rows: { signature, dtype, code: code(workingDType(dtype)) },
      };
    },
    calc(inputs, outputs, context) {
      const [{ plan, call, calc }, labels] = [context, inputs.all.at(-1)!];
      const checked = namingStrays(labels, labelsFor(plan.labels.constants.classes), context, () =>
        call(Map, [labels], plan.labels),
      );
      calc(Vectorize, [...inputs.all.slice(0, -1), ...checked], outputs, plan.rows);
    },
  });

const rowKernels = [
  byRows(
    SoftmaxCrossEntropy,
    '(n),()->()',
    (T) => `(x, label) => {
      const top = ${T}(x.max());
      return log(exp(x - top).sum()) + (top - x.at(label));
    }`,
  ),
  byRows(
    SoftmaxCrossEntropyGrad,
    '(),(n),()->(n)',
    (T) => `(dy, x, label) => {
      const e = exp(${T}(x) - x.max());
      return dy * (e / e.sum() - ${T}(arange(n) === label));
    }`,
  ),
];

/** SoftmaxCrossEntropy and its gradient, with their portable kernels. */
export const crossEntropies = {
  functions: { SoftmaxCrossEntropy, SoftmaxCrossEntropyGrad },
  kernels: [crossEntropy, crossEntropyGrad, ...rowKernels],
} satisfies FunctionGroup;
