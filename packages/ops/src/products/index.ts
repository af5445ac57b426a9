import type { Family } from '../family.js';
import { contractions } from './dot.js';
import { matrixProduct } from './matmul.js';

export { Dot, Outer } from './dot.js';
export { MatMul } from './matmul.js';

export default [matrixProduct, contractions] satisfies Family[];
