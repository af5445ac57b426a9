import type { Family } from '../family.js';
import { Conv, ConvGradFilter, ConvGradInput } from './declarations.js';
import { kernels } from './portable.js';

export { Conv, ConvGradFilter, ConvGradInput };

export default [{ functions: { Conv, ConvGradInput, ConvGradFilter }, kernels }] satisfies Family[];
