import type { Family } from '../family.js';
import { totals } from './totals.js';

export { Max, Mean, Min, Sum } from './totals.js';

export default [totals] satisfies Family[];
