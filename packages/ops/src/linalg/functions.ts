export { Cholesky, Eigh, Qr, Svd } from './decompositions.js';
export { Det, Inverse, Solve } from './systems.js';
