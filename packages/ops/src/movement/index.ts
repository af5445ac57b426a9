import type { Family } from '../family.js';
import { transposition } from './transpose.js';

export { Transpose } from './transpose.js';

export default [transposition] satisfies Family[];
