import type { Family } from '../family.js';
import { cumulative } from './cumulative.js';

export { CumSum } from './cumulative.js';

export default [cumulative] satisfies Family[];
