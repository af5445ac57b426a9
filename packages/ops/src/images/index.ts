import { defineFamily } from '../define-family.js';
import indexing from '../indexing/index.js';
import { pingPong } from '../ping-pong.js';
import { AffineTransform, affineKernel } from './affine.js';
import { DifferenceOfGaussians, TopHat, compositeKernels } from './composites.js';
import { portableCounting } from './counting.js';
import cpu from './cpu/index.js';
import gpu from './gpu/index.js';
import { gradientKernels } from './gradients.js';
import { Histogram } from './histogram.js';
import { Label } from './label.js';
import { MedianFilter, medianKernel } from './median.js';
import { OtsuThreshold } from './otsu.js';
import { runPortably } from './axis-filters.js';
import { GaussianBlur, MaximumFilter, MeanFilter, MinimumFilter, Sobel, separableKernels } from './separable.js';
import { statisticsKernels } from './statistics-kernels.js';
import { LabelStatistics } from './statistics.js';
import { Convolve, Laplace, stencilKernels } from './stencils.js';

export * from './functions.js';

const portableSeparable = separableKernels('any', {
  name: 'portable',
  plan: (axisFilters) => (from, to, context) =>
    pingPong(axisFilters.length, { from, to, empty: context.empty }, (i, x, y) =>
      runPortably(axisFilters[i]!, x, y, context),
    ),
});

const filters = { GaussianBlur, DifferenceOfGaussians, MeanFilter, MinimumFilter, MaximumFilter, MedianFilter, TopHat };
// Labelling follows chains of pointers as it changes them, which no primitive does: each device brings that kernel.
const analysis = { Histogram, OtsuThreshold, Label, LabelStatistics };

/** Image filters, thresholds and labels. */
export default defineFamily('images', {
  portable: [
    {
      functions: { ...filters, Convolve, Sobel, Laplace, AffineTransform, ...analysis },
      kernels: [
        ...portableSeparable,
        ...compositeKernels,
        medianKernel,
        ...stencilKernels,
        affineKernel,
        ...gradientKernels,
        ...statisticsKernels,
        ...portableCounting,
      ],
    },
  ],
  tuned: [cpu, gpu],
  needs: [indexing],
});
