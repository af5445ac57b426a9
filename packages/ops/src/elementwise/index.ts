import type { Family } from '../family.js';
import { binary } from './binary.js';
import { copies } from './copy.js';

export { Add, Divide, Multiply, Subtract } from './binary.js';
export { Cast, Copy } from './copy.js';

export default [binary, copies] satisfies Family[];
