export { DistanceTransform } from './distance-transform.js';
export { NonMaxSuppression } from './non-max-suppression.js';
export { Resize } from './resize.js';
