import type { Kernel } from '@opyard/core';
import { defineFamily } from '../define-family.js';
import products from '../products/index.js';
import { biasGradient, biased } from './bias.js';
import cpu from './cpu/index.js';
import { Conv, ConvGradBias, ConvGradFilter, ConvGradInput } from './declarations.js';
import gpu from './gpu/index.js';
import { convOnUnits } from './gpu/matrix-units.js';
import { otherRanks } from './other-ranks.js';
import { kernels } from './portable.js';
import { transposedConvolution } from './transposed.js';

export * from './functions.js';

/** Offers a kernel only the calls that it is written for. The others are rewritten as those. */
const plain = (given: Kernel): Kernel => ({
  ...given,
  accepts: ([a, b, bias], config, offer) =>
    bias || a!.shape.length !== 4
      ? 'it needs two spatial axes, and no bias'
      : (given.accepts?.([a, b], config, offer) ?? true),
});

/** Convolution and its gradients. */
export default defineFamily('convolution', {
  portable: [
    { functions: { Conv, ConvGradInput, ConvGradFilter }, kernels: [...kernels.map(plain), ...otherRanks, biased] },
    { functions: { ConvGradBias }, kernels: [biasGradient] },
    transposedConvolution,
  ],
  tuned: [cpu.map(plain), [...gpu.map(plain), convOnUnits]],
  needs: [products],
});
