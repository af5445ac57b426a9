import type { FamilyParts } from '../define-family.js';
import cpu from './cpu/index.js';
import { cumulative } from './cumulative.js';

/** Running sums, products and extremes. */
export default { portable: [cumulative], tuned: [cpu] } satisfies FamilyParts;
