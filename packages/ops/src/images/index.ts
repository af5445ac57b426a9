import { defineFamily } from '../define-family.js';
import indexing from '../indexing/index.js';
import { inStages } from '../stages.js';
import { AffineTransform, affineKernel } from './affine.js';
import { DifferenceOfGaussians, TopHat, compositeKernels } from './composites.js';
import cpu from './cpu/index.js';
import gpu from './gpu/index.js';
import { Histogram } from './histogram.js';
import { Label } from './label.js';
import { MedianFilter, medianKernel } from './median.js';
import { OtsuThreshold } from './otsu.js';
import { portablePass } from './passes.js';
import { GaussianBlur, MaximumFilter, MeanFilter, MinimumFilter, Sobel, separableKernels } from './separable.js';
import { LabelStatistics, statisticsKernel } from './statistics.js';
import { Convolve, Laplace, stencilKernels } from './stencils.js';

export * from './functions.js';

const portablePasses = separableKernels('any', {
  name: 'portable',
  plan: (passes) => (from, to, context) =>
    inStages(passes.length, { from, to, empty: context.empty }, (i, x, y) => portablePass(passes[i]!, x, y, context)),
});

const filters = { GaussianBlur, DifferenceOfGaussians, MeanFilter, MinimumFilter, MaximumFilter, MedianFilter, TopHat };
// Counting and labelling write where the data says, which no primitive does: each device brings those kernels.
const analysis = { Histogram, OtsuThreshold, Label, LabelStatistics };

/** Image filters, thresholds and labels. */
export default defineFamily('images', {
  portable: [
    {
      functions: { ...filters, Convolve, Sobel, Laplace, AffineTransform, ...analysis },
      kernels: [
        ...portablePasses,
        ...compositeKernels,
        medianKernel,
        ...stencilKernels,
        affineKernel,
        statisticsKernel,
      ],
    },
  ],
  tuned: [cpu, gpu],
  needs: [indexing],
});
