import { kernel, type BufferArg, type BufferArgs, type DType, type KernelContext, type Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { Cast } from '../elementwise/functions.js';
import { HANDLES_ALL } from '../function-group.js';
import { Map } from '../primitives/functions.js';
import { Sum } from '../reduction/functions.js';
import { Conv, ConvGradBias } from './declarations.js';

type Context = Pick<KernelContext, 'call' | 'calc'>;

/** The first two inputs, for a convolution whose sums are not rounded before the bias is added. */
export function factorsOf(inputs: BufferArgs, result: DType, { call }: Context): [Tensor, Tensor] {
  const dtype = workingDType(result);
  const widened = (x: BufferArg) => (x.dtype === dtype ? x.tensor : call(Cast, [x], { dtype })[0]);
  return [widened(inputs.at(0)), widened(inputs.at(1))];
}

/** Writes `sums`, with a bias added to each channel, to `y`. */
export function addBias(sums: Tensor, bias: BufferArg, y: BufferArg, { calc }: Context): void {
  const config = { code: '(sum, bias) => sum + bias', dtype: y.dtype };
  calc(Map, [sums, bias.tensor.reshape(y.shape.slice(1).fill(1, 1))], [y], config);
}

/** Conv with a bias is Conv without, and a Map. */
export const biased = kernel(Conv, 'any', {
  name: 'bias',
  priority: 1,
  handles: HANDLES_ALL,
  accepts: ([, , bias]) => bias !== undefined || 'it is for a bias',
  calc(inputs, outputs, context) {
    const [sums] = context.call(Conv, factorsOf(inputs, outputs.at(0).dtype, context), context.config);
    addBias(sums, inputs.at(2), outputs.at(0), context);
  },
});

/** The portable kernel of ConvGradBias. */
export const biasGradient = kernel(ConvGradBias, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, { calc }) {
    const { shape, dtype } = inputs.at(0);
    calc(Sum, inputs, outputs, { axis: [...shape.keys()].toSpliced(1, 1), dtype });
  },
});
