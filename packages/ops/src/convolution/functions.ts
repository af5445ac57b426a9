export { Conv, ConvGradFilter, ConvGradInput } from './declarations.js';
