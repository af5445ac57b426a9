import type { Family } from '../family.js';
import { matrixProduct } from './matmul.js';

export { MatMul } from './matmul.js';

export default [matrixProduct] satisfies Family[];
