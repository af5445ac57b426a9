import { OpyardError, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import type { FunctionGroup } from '../function-group.js';
import { NonZero } from '../indexing/functions.js';
import { FLOATS, expectShape, promoted } from '../network/arguments.js';
import { ArgSort } from '../order/functions.js';
import { reversing } from '../order/top-k.js';
import { Generate, Map, Vectorize } from '../primitives/functions.js';

/** Keeps the best of boxes that overlap. */
export const NonMaxSuppression = defineFunction({
  name: 'NonMaxSuppression',
  doc: 'The indices of the boxes to keep, best first, then zeros; and how many there are. A box is two opposite corners.',
  shadowable: true,
  inputs: ['boxes', 'scores'],
  outputs: ['indices', 'count'],
  dtypes: FLOATS,
  config: z.object({
    threshold: z.number().describe('A box is dropped if its intersection over union with a kept one is above this.'),
    size: z
      .int()
      .nonnegative()
      .optional()
      .describe('The most boxes to keep, and the length of indices; all if left out.'),
  }),
  infer([boxes, scores], { size }) {
    const [n, four, more] = boxes.shape;
    if (four !== 4 || more !== undefined)
      throw new OpyardError('SHAPE_MISMATCH', `'boxes' must be [n, 4], but is ${formatSpec(boxes)}.`);
    expectShape('scores', scores, [n!]);
    promoted(scores);
    return [
      { shape: [size ?? n!], dtype: 'int64' },
      { shape: [], dtype: 'int32' },
    ];
  },
  examples: [
    {
      inputs: [{ data: [0, 0, 2, 2, 0, 0, 2, 3, 5, 5, 6, 6], shape: [3, 4] }, [0.5, 0.9, 0.1]],
      config: { threshold: 0.5 },
      outputs: [
        { data: [1, 2, 0], dtype: 'int64' },
        { data: 2, dtype: 'int32' },
      ],
    },
  ],
});

const SIDES = `(boxes, order, [i]) => {
  const [a, b, c, d] = [boxes.at(order.at(i), 0), boxes.at(order.at(i), 1), boxes.at(order.at(i), 2), boxes.at(order.at(i), 3)];
  return [min(a, c), min(b, d), max(a, c), max(b, d)];
}`;

// Which box is kept next depends on all before it, but a whole team compares that one with the rest.
const KEEP = `(left, top, right, bottom) => {
  const [dropped, kept, open] = [0, 1, 2];
  let state = full([n], open, 'int32');
  for (let turn = 0; turn < most; turn++) {
    const best = state.argMax();
    if (state.max() !== open) break;
    const [l, t, r, b] = [left.at(best), top.at(best), right.at(best), bottom.at(best)];
    const shared = maximum(minimum(right, r) - maximum(left, l), 0) * maximum(minimum(bottom, b) - maximum(top, t), 0);
    const overlap = shared / ((r - l) * (b - t) + (right - left) * (bottom - top) - shared);
    state = where(arange(n) === best, kept, where((state === open) & (overlap > threshold), dropped, state));
  }
  return state === kept;
}`;

const INDICES = '(order, places, count, [i]) => i < count.at() ? order.at(places.at(i, 0)) : 0';

const greedy = kernel(NonMaxSuppression, 'any', {
  calc(inputs, outputs, { config: { threshold }, call, calc }) {
    const [boxes, scores, indices, count] = [inputs.at(0), inputs.at(1), outputs.at(0), outputs.at(1)];
    const most = Math.min(indices.size, scores.size);
    if (most === 0) return;
    const [order] = call(ArgSort, [call(Map, [scores], { code: reversing(scores.dtype) })[0]!]);
    const sides = call(Generate, [boxes, order], {
      shape: scores.shape,
      code: SIDES,
      dtype: workingDType(boxes.dtype),
    });
    const [kept] = call(Vectorize, sides, {
      signature: '(n),(n),(n),(n)->(n)',
      code: KEEP,
      constants: { most, threshold },
    });
    const [places, found] = call(NonZero, [kept], { size: most });
    calc(Generate, [order, places, found], [indices], { shape: indices.shape, code: INDICES });
    calc('Copy', [found], [count]);
  },
});

export const suppression = { functions: { NonMaxSuppression }, kernels: [greedy] } satisfies FunctionGroup;
