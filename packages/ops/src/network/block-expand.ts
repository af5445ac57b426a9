import { BufferArg, defineFunction, kernel, z, type ConfigOutput, type Shape, type TensorSpec } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Generate } from '../primitives/functions.js';
import { REALS, expectShape } from './arguments.js';
import { asGenerate } from './lowering.js';
import { eachCoveringWindow, paddings, pair, windowsOf, type Windows } from './windows.js';

const expansion = z.object({
  blocks: pair.describe("A block's height and width."),
  strides: pair.default([1, 1]).describe("The block's step down and across."),
  paddings,
});

const blocksOf = (shape: Shape, config: ConfigOutput<typeof expansion>) =>
  windowsOf(shape, { ...config, window: config.blocks }, Math.ceil);

const expandedShape = (at: Windows) => [
  at.batch,
  at.outHeight * at.outWidth,
  at.channels * at.windowHeight * at.windowWidth,
];

const image = { shape: [1, 1, 2, 3], data: [1, 2, 3, 4, 5, 6] };
const expanded = { shape: [1, 2, 4], data: [1, 2, 4, 5, 2, 3, 5, 6] };

/** The blocks of images, as rows. */
export const BlockExpand = defineFunction({
  name: 'BlockExpand',
  doc: 'The blocks of images [N, C, H, W] as rows (im2col): [N, OH * OW, C * bh * bw]. Sizes round up, with zeros outside.',
  inputs: ['x'],
  outputs: ['y'],
  config: expansion,
  infer: ([x], config) => [{ shape: expandedShape(blocksOf(x.shape, config)), dtype: x.dtype }],
  gradient: 'BlockExpandGrad',
  examples: [{ inputs: [image], config: { blocks: [2, 2] }, outputs: [expanded] }],
});

/** The gradient of BlockExpand. */
export const BlockExpandGrad = defineFunction({
  name: 'BlockExpandGrad',
  doc: "BlockExpand's gradient (col2im): each pixel gets the sum of its places in the blocks.",
  inputs: ['dy'],
  outputs: ['dx'],
  dtypes: REALS,
  config: expansion.extend({ inputShape: z.shape().describe("The shape of BlockExpand's x.") }),
  infer([dy], config): TensorSpec[] {
    expectShape('dy', dy, expandedShape(blocksOf(config.inputShape, config)));
    return [{ shape: config.inputShape, dtype: dy.dtype }];
  },
  examples: [
    {
      inputs: [expanded],
      config: { blocks: [2, 2], inputShape: image.shape },
      outputs: [{ ...image, data: [1, 4, 3, 4, 10, 6] }],
    },
  ],
});

const blockExpand = kernel(BlockExpand, 'any', {
  handles: HANDLES_ALL,
  plan(inputs, _, { config }) {
    const at = blocksOf(inputs.at(0).shape, config);
    return {
      shape: [at.batch, at.outHeight, at.outWidth, at.channels, at.windowHeight, at.windowWidth],
      constants: at,
      code: '(x, [n, row, column, c, i, j]) => x.at(n, c, row * strideY + i - padTop, column * strideX + j - padLeft)',
    };
  },
  calc(inputs, outputs, { plan, calc }) {
    const { tensor, mode } = outputs.at(0);
    // Splitting axes gives a view, whatever the strides.
    calc(Generate, inputs, [new BufferArg(tensor.reshape(plan.shape), mode)], plan);
  },
});

const blockExpandGrad = asGenerate(BlockExpandGrad, (T, config) => ({
  constants: blocksOf(config.inputShape, config),
  code: `(dy, [n, c, y, x]) => {
    let sum = ${T}(0);
    ${eachCoveringWindow(
      blocksOf(config.inputShape, config),
      `const i = y + padTop - row * strideY, j = x + padLeft - column * strideX;
      sum += dy.at(n, row * outWidth + column, (c * windowHeight + i) * windowWidth + j);`,
    )}
    return sum;
  }`,
}));

/** BlockExpand and its gradient, with their portable kernels. */
export const blockExpansion = {
  functions: { BlockExpand, BlockExpandGrad },
  kernels: [blockExpand, blockExpandGrad],
} satisfies FunctionGroup;
