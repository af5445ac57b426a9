import { Copy, ELEMENTWISE, defineFunction, kernel, z } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Map } from '../primitives/functions.js';

export { Copy };

/** A copy in another dtype. */
export const Cast = defineFunction({
  name: 'Cast',
  doc: 'x in another dtype. Integers wrap; a float saturates to an integer, and NaN gives 0.',
  inputs: ['x'],
  outputs: ['y'],
  config: z.object({ dtype: z.dtype().describe("The result's dtype.") }),
  infer: ([{ shape }], { dtype }) => [{ shape, dtype }],
  chunking: ELEMENTWISE,
  gradient: 'auto',
  examples: [
    { inputs: [[1.5, -2, 300]], config: { dtype: 'uint8' }, outputs: [{ data: [1, 0, 255], dtype: 'uint8' }] },
  ],
});

export const copies = {
  functions: { Copy, Cast },
  kernels: [Copy, Cast].map((fn) =>
    kernel(fn, 'any', {
      handles: HANDLES_ALL,
      forwards: true,
      calc: (inputs, outputs, { calc }) => calc(Map, inputs, outputs, { code: '(x) => x', dtype: outputs.at(0).dtype }),
    }),
  ),
} satisfies FunctionGroup;
