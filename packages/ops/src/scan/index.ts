import type { FamilyParts } from '../define-family.js';
import cpu from './cpu/index.js';
import { cumulative } from './cumulative.js';
import { gradients } from './gradients.js';

/** Running sums, products and extremes. */
export default { portable: [cumulative, gradients], tuned: [cpu] } satisfies FamilyParts;
