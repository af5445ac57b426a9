import type { Family } from '../family.js';
import { activations } from './activations.js';
import { blockExpansion } from './block-expand.js';
import { contextProjections } from './context-projection.js';
import { cosineSimilarity } from './cos-sim.js';
import { crossEntropies } from './cross-entropy.js';
import { crossMapNormalisation } from './cross-map-normal.js';
import { pools } from './pool-kernels.js';
import { rowConvolution } from './row-conv.js';
import { subRegionScaling } from './scale-sub-region.js';
import { softmaxes } from './softmax.js';

export { Relu, ReluGrad, Sigmoid, SigmoidGrad } from './activations.js';
export { BlockExpand, BlockExpandGrad } from './block-expand.js';
export { ContextProjection, ContextProjectionGrad } from './context-projection.js';
export { CosSim, CosSimGrad } from './cos-sim.js';
export { SoftmaxCrossEntropy, SoftmaxCrossEntropyGrad } from './cross-entropy.js';
export { CrossMapNormal, CrossMapNormalGrad } from './cross-map-normal.js';
export { AveragePool, AveragePoolGrad, MaxPool, MaxPoolGrad } from './pools.js';
export { RowConv, RowConvGrad } from './row-conv.js';
export { ScaleSubRegion, ScaleSubRegionGrad } from './scale-sub-region.js';
export { Softmax, SoftmaxGrad } from './softmax.js';

export default [
  activations,
  blockExpansion,
  contextProjections,
  cosineSimilarity,
  crossEntropies,
  crossMapNormalisation,
  pools,
  rowConvolution,
  subRegionScaling,
  softmaxes,
] satisfies Family[];
