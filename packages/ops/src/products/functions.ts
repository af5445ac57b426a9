export { Dot, Outer } from './dot.js';
export { MatMul } from './matmul.js';
export { Einsum } from './einsum.js';
export { Dequantize, Quantize } from './quantization.js';
export { QuantizedMatMul } from './quantized-matmul.js';
