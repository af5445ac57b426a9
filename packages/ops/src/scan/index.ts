import type { Family } from '../family.js';
import { cumulative } from './cumulative.js';

export { CumMax, CumMin, CumProd, CumSum } from './cumulative.js';

export default [cumulative] satisfies Family[];
