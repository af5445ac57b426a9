import type { Family } from '../family.js';
import { ranges } from './arange.js';
import { filling } from './full.js';

export { Arange } from './arange.js';
export { Full } from './full.js';

export default [filling, ranges] satisfies Family[];
