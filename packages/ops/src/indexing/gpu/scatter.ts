import { kernel } from '@opyard/core';
import { Scatter, scatterSorted } from '../scatter.js';
import { positionsOf } from './positions.js';

/** Scatter on the primitives, but for its positions. */
export const scatter = kernel(Scatter, 'gpu', {
  name: 'sorted',
  handles: { wholeOutput: true },
  calc: (inputs, outputs, context) => scatterSorted(inputs, outputs, context, positionsOf),
});
