import type { Family } from '../family.js';
import { inStages } from '../stages.js';
import { AffineTransform, affineKernel } from './affine.js';
import { DifferenceOfGaussians, TopHat, compositeKernels } from './composites.js';
import { Histogram } from './histogram.js';
import { Label } from './label.js';
import { MedianFilter, medianKernel } from './median.js';
import { OtsuThreshold } from './otsu.js';
import { portablePass } from './passes.js';
import { GaussianBlur, MaximumFilter, MeanFilter, MinimumFilter, Sobel, separableKernels } from './separable.js';
import { LabelStatistics, statisticsKernel } from './statistics.js';
import { Convolve, Laplace, stencilKernels } from './stencils.js';

export { GaussianBlur, DifferenceOfGaussians, MeanFilter, MinimumFilter, MaximumFilter, MedianFilter, TopHat };
export { Convolve, Sobel, Laplace, AffineTransform, Histogram, OtsuThreshold, Label, LabelStatistics };

const portablePasses = separableKernels('any', {
  name: 'portable',
  plan: (passes) => (from, to, context) =>
    inStages(passes.length, { from, to, empty: context.empty }, (i, x, y) => portablePass(passes[i]!, x, y, context)),
});

const filters = { GaussianBlur, DifferenceOfGaussians, MeanFilter, MinimumFilter, MaximumFilter, MedianFilter, TopHat };
// Counting and labelling write where the data says, which no primitive does: each device brings those kernels.
const analysis = { Histogram, OtsuThreshold, Label, LabelStatistics };

export default [
  {
    functions: { ...filters, Convolve, Sobel, Laplace, AffineTransform, ...analysis },
    kernels: [...portablePasses, ...compositeKernels, medianKernel, ...stencilKernels, affineKernel, statisticsKernel],
  },
] satisfies Family[];
