import { defineFamily } from '../define-family.js';
import products from '../products/index.js';
import { activations } from './activations.js';
import { attentionGradient } from './attention-gradient.js';
import { blockExpansion } from './block-expand.js';
import { contextProjections } from './context-projection.js';
import { cosineSimilarity } from './cos-sim.js';
import cpu from './cpu/index.js';
import { crossEntropies } from './cross-entropy.js';
import { crossMapNormalisation } from './cross-map-normal.js';
import { attention } from './flash.js';
import { gates } from './gates.js';
import gpu from './gpu/index.js';
import { logSoftmaxes } from './log-softmax.js';
import { norms } from './norms.js';
import { pools } from './pool-kernels.js';
import { rotation } from './rope.js';
import { rowConvolution } from './row-conv.js';
import { subRegionScaling } from './scale-sub-region.js';
import { softmaxes } from './softmax.js';

export * from './functions.js';

/** The layers of neural networks, and their gradients. */
export default defineFamily('network', {
  portable: [
    activations,
    attention,
    attentionGradient,
    gates,
    logSoftmaxes,
    norms,
    blockExpansion,
    contextProjections,
    cosineSimilarity,
    crossEntropies,
    crossMapNormalisation,
    pools,
    rotation,
    rowConvolution,
    subRegionScaling,
    softmaxes,
  ],
  tuned: [cpu, gpu],
  needs: [products],
});
