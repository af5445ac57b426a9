import { kernel } from '@opyard/core';
import { HANDLES_ALL } from '../../function-group.js';
import { Take, takeAt } from '../take.js';
import { positionsOf } from './positions.js';

/** Take on the primitives, but for its positions. */
export const take = kernel(Take, 'gpu', {
  name: 'gather',
  handles: HANDLES_ALL,
  calc: (inputs, outputs, context) => takeAt(inputs, outputs, context, positionsOf),
});
