import { kernel } from '@opyard/core';
import { HANDLES_ALL } from '../../function-group.js';
import { around } from '../indices.js';
import { Take, gather } from '../take.js';
import { positionsOf } from './positions.js';

/** Take on the primitives, but for its positions. */
export const take = kernel(Take, 'gpu', {
  name: 'gather',
  handles: HANDLES_ALL,
  calc(inputs, outputs, context) {
    const [x, { axis }] = [inputs.at(0).tensor, context.config];
    gather(x, positionsOf(context, inputs.at(1), around(x.shape, axis)[1], 'int32'), outputs.at(0), axis, context.calc);
  },
});
