export { Conv, ConvGradBias, ConvGradFilter, ConvGradInput } from './declarations.js';
export { ConvTranspose } from './transposed.js';
