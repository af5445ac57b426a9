import { BufferArg, type Kernel } from '@opyard/core';
import { countingKernels } from '@opyard/ops/images/counting';
import { convolveKernels } from './convolve.js';
import { labelKernel } from './label.js';
import { medianKernel } from './median.js';
import { passKernels } from './separable.js';
import { statisticsKernel } from './statistics.js';

const counting = countingKernels('cpu', 'one-pass', (indices, counts) => {
  const bins = new BufferArg(indices).array('cpu') as Int32Array;
  const { buffer, byteOffset, length } = new BufferArg(counts).array('cpu');
  // The CPU's memory holds too few elements for a count to reach its high word.
  const words = new Uint32Array(buffer, byteOffset, 2 * length);
  for (let i = 0; i < bins.length; i++) if (bins[i]! >>> 0 < length) words[2 * bins[i]!]!++;
});

export default [
  ...passKernels,
  ...convolveKernels,
  medianKernel,
  ...counting,
  labelKernel,
  statisticsKernel,
] satisfies Kernel[];
