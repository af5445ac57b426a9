// These have no portable kernels: those in cpu/ compute them, on ml-matrix's matrices.
import { defineFamily } from '../define-family.js';
import cpu from './cpu/index.js';
import { decompositions } from './decompositions.js';
import { systems } from './systems.js';

export * from './functions.js';

/** Linear algebra, on the CPU. */
export default defineFamily('linalg', { portable: [systems, decompositions], tuned: [cpu] });
