// Paste in place at a corner that is in a tensor. No primitive stores where its data says, so the patch is scattered.
import { Layout, kernel, type Shape } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { Paste, pasteAnew } from '../movement/crop.js';
import { cornerCode } from '../movement/moving-corner.js';
import { Generate } from '../primitives/functions.js';
import { Scatter } from './scatter.js';

/** The axes from the first to the last along which the patch can move. Scatter takes them as one. */
function planOf(whole: Shape, patch: Shape) {
  const isFree = (length: number, axis: number) => length > patch[axis]!;
  const [axis, end] = [whole.findIndex(isFree), whole.findLastIndex(isFree) + 1];
  if (axis < 0) return undefined;
  const { strides, size } = new Layout('int32', whole.slice(axis, end));
  const { code, constants } = cornerCode(whole, patch);
  const position = strides.map((_, k) => `(start${axis + k} + i[${k}]) * stride${k}`).join(' + ');
  return {
    merges: end > axis + 1,
    merged: whole.toSpliced(axis, end - axis, size),
    isIndexable: size < 2 ** 31,
    scatter: { axis },
    indices: {
      shape: patch.slice(axis, end),
      constants: { ...constants, ...Object.fromEntries(strides.map((stride, k) => [`stride${k}`, stride])) },
      code: `(corner, i) => { ${code}\nreturn ${position}; }`,
    },
  };
}

const paste = kernel(Paste, 'any', {
  name: 'scattered',
  handles: { strided: true, overlap: 'elementwise', wholeOutput: true },
  accepts: (inputs) => inputs[2] !== undefined || 'it is for a corner in a tensor',
  plan: (inputs) => planOf(inputs.at(0).shape, inputs.at(1).shape),
  calc(inputs, outputs, context) {
    const { plan, call, calc } = context;
    const [x, y] = [inputs.at(0).tensor, outputs.at(0).tensor];
    if (!plan?.isIndexable || !x.sharesStorage(y) || (plan.merges && !y.layout.contiguous) || inputs.at(1).size === 0)
      return pasteAnew(inputs, outputs, context);
    const [target, [indices]] = [
      plan.merges ? y.reshape(plan.merged) : y,
      call(Generate, [inputs.at(2)], plan.indices),
    ];
    calc(Scatter, [target, indices, inputs.at(1)], [target], plan.scatter);
  },
});

/** What this family adds to Paste. */
export const movingPaste = { functions: {}, kernels: [paste] } satisfies FunctionGroup;
