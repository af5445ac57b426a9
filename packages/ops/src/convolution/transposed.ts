import { OpyardError, defineFunction, formatSpec, kernel, z, type ConfigOutput, type TensorSpec } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { gradientKernel } from '../gradient-kernel.js';
import { Pad } from '../movement/functions.js';
import { REALS, expectShape, promoted } from '../network/arguments.js';
import { axesOf, configOf, convolution, resultShape } from './axes.js';
import { addBias, factorsOf } from './bias.js';
import { Conv, ConvGradBias, ConvGradFilter, ConvGradInput } from './declarations.js';

const options = convolution.extend({
  outputPaddings: z
    .array(z.int().nonnegative())
    .readonly()
    .optional()
    .describe('Lengthens each spatial axis of the result at its end, by less than its stride or its dilation.'),
});

/** The call as the gradient of a Conv: that one's config, and the zeros that x needs to be as long as its result. */
function asGradient(x: TensorSpec, w: TensorSpec, config: ConfigOutput<typeof options>) {
  const axes = axesOf(x.shape, w.shape, config);
  const extras = config.outputPaddings ?? axes.map(() => 0);
  if (extras.length !== axes.length || axes.some(({ stride, dilation }, i) => extras[i]! >= Math.max(stride, dilation)))
    throw new OpyardError(
      'BAD_CONFIG',
      `'outputPaddings' needs ${axes.length} entries, each less than its stride or its dilation.`,
    );
  if (x.shape[1] !== w.shape[0])
    throw new OpyardError(
      'SHAPE_MISMATCH',
      `'w' is ${formatSpec(w)}, but must start with the ${x.shape[1]} channels of 'x'.`,
    );
  const lengths = axes.map(
    ({ stride, dilation, before, after }, i) =>
      (x.shape[i + 2]! - 1) * stride + (w.shape[i + 2]! - 1) * dilation + 1 + extras[i]! - before - after,
  );
  if (lengths.some((length) => length < 1) || x.shape.includes(0, 2))
    throw new OpyardError('SHAPE_MISMATCH', `Nothing is left of ${formatSpec(x)} with these filters and paddings.`);
  const gradient = {
    ...configOf(axes, config.groups),
    inputShape: [x.shape[0]!, w.shape[1]! * config.groups, ...lengths],
  };
  const pads = resultShape(gradient.inputShape, w.shape, gradient).map(
    (length, axis) => [0, length - x.shape[axis]!] as const,
  );
  return { gradient, pads: pads.some(([, after]) => after > 0) ? pads : undefined };
}

/** The transposed convolution. */
export const ConvTranspose = defineFunction({
  name: 'ConvTranspose',
  doc: 'The transposed convolution of x [N, C, ...] by w [C, M / groups, ...], plus bias [M], along one to three axes.',
  shadowable: true,
  inputs: ['x', 'w', 'bias?'],
  outputs: ['y'],
  dtypes: REALS,
  config: options,
  infer([x, w, bias], config) {
    const shape = asGradient(x, w, config).gradient.inputShape;
    if (bias) expectShape('bias', bias, [shape[1]!]);
    return [{ shape, dtype: bias ? promoted(x, w, bias) : promoted(x, w) }];
  },
  gradient: 'auto',
  examples: [{ inputs: [[[[1, 10]]], [[[1, 2, 3]]]], config: { strides: [2] }, outputs: [[[[1, 2, 13, 20, 30]]]] }],
});

const asConvGradInput = kernel(ConvTranspose, 'any', {
  handles: HANDLES_ALL,
  plan: (inputs, _, { config }) => asGradient(inputs.at(0), inputs.at(1), config),
  calc(inputs, outputs, context) {
    const [{ plan, call, calc }, y] = [context, outputs.at(0)];
    const [given, w] = inputs.has(2) ? factorsOf(inputs, y.dtype, context) : [inputs.at(0), inputs.at(1)];
    const x = plan.pads ? call(Pad, [given], { pads: plan.pads })[0] : given;
    if (inputs.has(2)) addBias(call(ConvGradInput, [x, w], plan.gradient)[0], inputs.at(2), y, context);
    else calc(ConvGradInput, [x, w], outputs, plan.gradient);
  },
});

// x stands where a Conv has dy, and dy where it has its images.
const asConv = gradientKernel(ConvTranspose, ([dy, x, w], give, { config, call }) => {
  const { gradient, pads } = asGradient(x!, w!, config);
  const { inputShape: _, ...plain } = gradient;
  give(0, () => call(Conv, [dy!, w!], plain)[0].slice(...x!.shape.map((length) => [0, length] as const)));
  const padded = pads ? call(Pad, [x!], { pads })[0] : x!;
  give(1, () => call(ConvGradFilter, [padded, dy!], { ...plain, filterShape: w!.shape })[0]);
  give(2, () => call(ConvGradBias, [dy!])[0]);
});

export const transposedConvolution = {
  functions: { ConvTranspose },
  kernels: [asConvGradInput, asConv],
} satisfies FunctionGroup;
