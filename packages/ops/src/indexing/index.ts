import { defineFamily } from '../define-family.js';
import order from '../order/index.js';
import { counted } from './counted.js';
import cpu from './cpu/index.js';
import gpu from './gpu/index.js';
import { gradients } from './gradients.js';
import { movingPaste } from './moving-paste.js';
import { scattering } from './scatter-sorted.js';
import { takingAlong } from './take-along-axis.js';
import { taking } from './take.js';

export * from './functions.js';

/** Gathering and scattering by index. */
export default defineFamily('indexing', {
  portable: [taking, scattering, counted, movingPaste, takingAlong, gradients],
  tuned: [cpu, gpu],
  needs: [order],
});
