import type { Family } from '../family.js';
import { sorting } from './sort.js';

export { ArgSort, Sort } from './sort.js';

export default [sorting] satisfies Family[];
