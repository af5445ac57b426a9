import type { Family } from '../family.js';
import { randomness } from './random.js';

export { Random } from './random.js';

export default [randomness] satisfies Family[];
