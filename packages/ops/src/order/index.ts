import { defineFamily } from '../define-family.js';
import cpu from './cpu/index.js';
import gpu from './gpu/index.js';
import { gradients } from './gradients.js';
import { sorting } from './sort.js';
import { selection } from './top-k.js';

export * from './functions.js';

/** Sorting, and the Functions whose result is counted. */
export default defineFamily('order', { portable: [sorting, selection, gradients], tuned: [cpu, gpu] });
