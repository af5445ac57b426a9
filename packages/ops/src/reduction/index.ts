import type { FamilyParts } from '../define-family.js';
import cpu from './cpu/index.js';
import { gradients } from './gradients.js';
import { magnitudes } from './magnitudes.js';
import { positions } from './positions.js';
import { spreads } from './spreads.js';
import { totals } from './totals.js';

/** Sums, extremes and statistics over axes. */
export default { portable: [totals, spreads, magnitudes, positions, gradients], tuned: [cpu] } satisfies FamilyParts;
