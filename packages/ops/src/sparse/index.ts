import type { Family } from '../family.js';
import { sparseProduct } from './product.js';
import { SampledMatMul, sampledMatMul } from './sampled.js';

export { SampledMatMul };

export default [{ functions: { SampledMatMul }, kernels: [sparseProduct, sampledMatMul] }] satisfies Family[];
