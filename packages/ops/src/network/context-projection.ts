import { BufferArg, OpyardError, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import type { ConfigOutput, TensorSpec } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, HANDLES_ALL_BUT_OVERLAP, type FunctionGroup } from '../function-group.js';
import { Generate, Reduce } from '../primitives/functions.js';
import { REALS, promoted, twoAxes } from './arguments.js';
import { SUM } from './lowering.js';
import { EXAMPLE_BATCH, checkOffsets, locate } from './sequences.js';

const LONGEST = 2 ** 24;

const context = z.object({
  contextLength: z.int().min(1).max(LONGEST).describe('How many steps make a context.'),
  contextStart: z.int().min(-LONGEST).max(LONGEST).describe('Where a context begins, from its own step.'),
  beginPad: z
    .int()
    .min(0)
    .max(LONGEST)
    .optional()
    .describe('The row of w for the first step after a sequence; max(0, -contextStart) if left out.'),
});
type Context = ConfigOutput<typeof context>;

const constantsOf = ({ contextLength, contextStart, beginPad = Math.max(0, -contextStart) }: Context) => ({
  contextLength,
  contextStart,
  beginPad,
});

/** How many of the first rows of w a context may read. */
function paddingRows(config: Context): number {
  const { contextLength, contextStart, beginPad } = constantsOf(config);
  const after = contextStart + contextLength - 1;
  return Math.max(0, -contextStart, after > 0 ? beginPad + after : 0);
}

/** Checks the arguments that both Functions have, and gives the dtype of their results. */
function checked(steps: TensorSpec, width: number, offsets: TensorSpec, w: TensorSpec | undefined, config: Context) {
  checkOffsets(offsets);
  if (!w) return steps.dtype;
  const needed = paddingRows(config);
  const [rows, columns] = twoAxes('w', w);
  if (rows >= needed && columns === width) return promoted(steps, w);
  throw new OpyardError(
    'SHAPE_MISMATCH',
    `This context needs a 'w' of at least ${needed} rows of ${width}, not ${formatSpec(w)}.`,
  );
}

const example = {
  ...EXAMPLE_BATCH,
  w: [[-1], [-2]],
  config: { contextLength: 3, contextStart: -1 },
  y: { shape: [3, 3], data: [-1, 1, 2, 1, 2, -2, -1, 3, -2] },
};

/** Each step of a sequence beside its neighbours. */
export const ContextProjection = defineFunction({
  name: 'ContextProjection',
  doc: 'Puts the contextLength steps from t + contextStart side by side, for each step t of sequences x [rows, d]. Rows of w, or zeros without it, stand in for steps before and after a sequence.',
  inputs: ['x', 'offsets', 'w?'],
  outputs: ['y'],
  dtypes: REALS,
  config: context,
  infer([x, offsets, w], config): TensorSpec[] {
    const [rows, width] = twoAxes('x', x);
    return [{ shape: [rows, config.contextLength * width], dtype: checked(x, width, offsets, w, config) }];
  },
  gradient: 'ContextProjectionGrad',
  examples: [
    { inputs: [example.x, example.offsets, example.w], config: example.config, outputs: [example.y] },
    {
      inputs: [example.x, example.offsets],
      config: example.config,
      outputs: [{ ...example.y, data: [0, 1, 2, 1, 2, 0, 0, 3, 0] }],
    },
  ],
});

/** The gradients of ContextProjection. */
export const ContextProjectionGrad = defineFunction({
  name: 'ContextProjectionGrad',
  doc: "ContextProjection's gradients: dx, and dw if w is given.",
  inputs: ['dy', 'offsets', 'w?'],
  outputs: ['dx', 'dw?'],
  dtypes: REALS,
  config: context,
  infer([dy, offsets, w], config): TensorSpec[] {
    const [rows, columns] = twoAxes('dy', dy);
    const width = columns / config.contextLength;
    if (!Number.isInteger(width)) {
      throw new OpyardError(
        'SHAPE_MISMATCH',
        `The rows of ${formatSpec(dy)} do not divide into ${config.contextLength} steps.`,
      );
    }
    const dtype = checked(dy, width, offsets, w, config);
    return [[rows, width], ...(w ? [w.shape] : [])].map((shape) => ({ shape, dtype }));
  },
  examples: [
    {
      inputs: [example.y, example.offsets, example.w],
      config: example.config,
      outputs: [
        [[2], [4], [3]],
        [[-2], [-4]],
      ],
    },
  ],
});

const contextProjection = kernel(ContextProjection, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, outputs, { config }) {
    const [rows, width] = twoAxes('x', inputs.at(0));
    const padded = inputs.has(2);
    const code = `(x, starts, ends, ${padded ? 'w,' : ''} [row, j, i]) => {
      const source = row + contextStart + j, start = starts.at(row), end = ends.at(row);
      if (source >= start && source < end) return x.at(source, i);
      return ${padded ? 'w.at(source < start ? row - start + j : beginPad + source - end, i)' : 0};
    }`;
    return {
      shape: [rows, config.contextLength, width],
      dtype: outputs.at(0).dtype,
      constants: constantsOf(config),
      code,
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const [x, offsets, ...w] = inputs.all;
    const { starts, ends } = locate(call, offsets!, plan.shape[0]!);
    const { tensor, mode } = outputs.at(0);
    calc(Generate, [x, starts, ends, ...w], [new BufferArg(tensor.reshape(plan.shape), mode)], plan);
  },
});

const contextProjectionGrad = kernel(ContextProjectionGrad, 'any', {
  handles: HANDLES_ALL_BUT_OVERLAP,
  plan(inputs, outputs, { config }) {
    const { shape, dtype } = outputs.at(0);
    const constants = { ...constantsOf(config), width: shape[1]! };
    const dx = `(dy, starts, ends, [source, i]) => {
      const start = starts.at(source), end = ends.at(source);
      let sum = ${workingDType(dtype)}(0);
      for (let j = 0; j < contextLength; j++) {
        const row = source - contextStart - j;
        if (row >= start && row < end) sum += dy.at(row, j * width + i);
      }
      return sum;
    }`;
    // Row k of w stands in block j of step `early - j` before a sequence, and of step `late - j` after it.
    const perSequence = `(dy, offsets, [sequence, k, i]) => {
      const start = offsets.at(sequence), end = offsets.at(sequence + 1);
      const early = start + k, late = end + k - beginPad - contextStart;
      const diagonal = (first) => {
        let sum = ${workingDType(dtype)}(0);
        for (let j = max(0, first - end + 1); j < min(contextLength, first - start + 1); j++) {
          sum += dy.at(first - j, j * width + i);
        }
        return sum;
      };
      return (k + contextStart < 0 ? diagonal(early) : 0) + (k >= beginPad ? diagonal(late) : 0);
    }`;
    return {
      dx: { shape, dtype, constants, code: dx },
      perSequence: { shape: [inputs.at(1).size - 1, paddingRows(config), shape[1]!], constants, code: perSequence },
    };
  },
  calc(inputs, outputs, { plan, call, calc }) {
    const dy = inputs.at(0);
    const { offsets, starts, ends } = locate(call, inputs.at(1), dy.shape[0]!);
    calc(Generate, [dy, starts, ends], [outputs.at(0)], plan.dx);
    if (!inputs.has(2)) return;
    const dw = outputs.at(1);
    const sums = call(Reduce, call(Generate, [dy, offsets], plan.perSequence), { ...SUM, axis: 0 });
    // The rows of w that no context reads get the zeros from past the end of the sums.
    calc(Generate, sums, [dw], { shape: dw.shape, dtype: dw.dtype, code: '(sums, index) => sums.at(index)' });
  },
});

/** ContextProjection and its gradient, with their portable kernels. */
export const contextProjections = {
  functions: { ContextProjection, ContextProjectionGrad },
  kernels: [contextProjection, contextProjectionGrad],
} satisfies FunctionGroup;
