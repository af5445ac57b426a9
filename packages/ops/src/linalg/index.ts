// These have no portable kernels: those in cpu/ compute them, on ml-matrix's matrices.
import type { Family } from '../family.js';
import { decompositions } from './decompositions.js';
import { systems } from './systems.js';

export { Cholesky, Eigh, Qr, Svd } from './decompositions.js';
export { Det, Inverse, Solve } from './systems.js';

export default [systems, decompositions] satisfies Family[];
