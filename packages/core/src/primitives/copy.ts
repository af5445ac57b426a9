import { ELEMENTWISE } from '../contract/chunking.js';
import { defineFunction } from '../contract/function.js';

/** A row-major copy. The runtime itself needs it, for views that a transfer or a kernel cannot take. */
export const Copy = defineFunction({
  name: 'Copy',
  doc: 'A copy of x.',
  inputs: ['x'],
  outputs: ['y'],
  infer: ([{ shape, dtype }]) => [{ shape, dtype }],
  chunking: ELEMENTWISE,
  gradient: 'auto',
  examples: [{ inputs: [[1, 2]], outputs: [[1, 2]] }],
});
