export { AffineTransform } from './affine.js';
export { DifferenceOfGaussians, TopHat } from './composites.js';
export { Histogram } from './histogram.js';
export { Label } from './label.js';
export { MedianFilter } from './median.js';
export { OtsuThreshold } from './otsu.js';
export { GaussianBlur, MeanFilter, MinimumFilter, MaximumFilter, Sobel } from './separable.js';
export { LabelStatistics } from './statistics.js';
export { Convolve, Laplace } from './stencils.js';
