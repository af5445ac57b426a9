export { LogSumExp, Norm } from './magnitudes.js';
export { ArgMax, ArgMin } from './positions.js';
export { Std, Var } from './spreads.js';
export { All, Any, Max, Mean, Min, Prod, Sum } from './totals.js';
