import type { Family } from '../family.js';
import { magnitudes } from './magnitudes.js';
import { positions } from './positions.js';
import { spreads } from './spreads.js';
import { totals } from './totals.js';

export { LogSumExp, Norm } from './magnitudes.js';
export { ArgMax, ArgMin } from './positions.js';
export { Std, Var } from './spreads.js';
export { All, Any, Max, Mean, Min, Prod, Sum } from './totals.js';

export default [totals, spreads, magnitudes, positions] satisfies Family[];
