export { Dot, Outer } from './dot.js';
export { MatMul } from './matmul.js';
