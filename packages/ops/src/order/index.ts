import { defineFamily } from '../define-family.js';
import cpu from './cpu/index.js';
import gpu from './gpu/index.js';
import { sorting } from './sort.js';

export * from './functions.js';

/** Sorting, and the Functions whose result is counted. */
export default defineFamily('order', { portable: [sorting], tuned: [cpu, gpu] });
