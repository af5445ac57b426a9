import type { Kernel } from '@opyard/core';
import { wideningKernel } from '../../products/cpu/widening.js';
import { Conv, ConvGradFilter, ConvGradInput } from '../functions.js';
import { depthwiseKernels } from './depthwise.js';
import { implicitGemmKernels } from './implicit-gemm.js';
import { winogradKernel } from './winograd.js';

// Of the kernels that accept a call, the last wins.
export default [
  ...[Conv, ConvGradInput, ConvGradFilter].map((fn) => wideningKernel(fn, () => true)),
  ...implicitGemmKernels,
  winogradKernel,
  ...depthwiseKernels,
] satisfies Kernel[];
