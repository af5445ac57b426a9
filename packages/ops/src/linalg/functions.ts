export { Cholesky, Eigh, Lu, Qr, Svd } from './decompositions.js';
export { Det, Inverse, Lstsq, Solve, SolveTriangular } from './systems.js';
