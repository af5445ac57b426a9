// Paste in place at a corner that is in a tensor. No primitive stores where its data says, so the patch is scattered.
import { Layout, kernel, reshaped, sizeOf, type Shape } from '@opyard/core';
import { IN_PLACE, type FunctionGroup } from '../function-group.js';
import { Paste, pasteAnew } from '../movement/crop.js';
import { cornerCode } from '../movement/moving-corner.js';
import { Generate, Map } from '../primitives/functions.js';
import { Scatter } from './scatter.js';

/** The axes from the first to the last along which the patch can move are taken as one, between those around them. */
function planOf(whole: Shape, patch: Shape) {
  const isFree = (length: number, axis: number) => length > patch[axis]!;
  const [first, end] = [whole.findIndex(isFree), whole.findLastIndex(isFree) + 1];
  if (first < 0 || sizeOf(patch) === 0) return undefined;
  const around = (shape: Shape) => [shape.slice(0, first), shape.slice(first, end), shape.slice(end)].map(sizeOf);
  const [wide, narrow] = [whole, patch].map((shape) => new Layout('int32', shape.slice(first, end))) as [
    Layout,
    Layout,
  ];
  if (wide.size >= 2 ** 31) return undefined;
  const { code, constants } = cornerCode(whole, patch);
  const steps = wide.strides.flatMap((stride, k): [string, number][] => [
    [`stride${k}`, stride],
    [`step${k}`, narrow.strides[k]!],
    [`length${k}`, narrow.shape[k]!],
  ]);
  const position = wide.strides.map(
    (_, k) => `(start${first + k} + truncDivide(i, step${k}) % length${k}) * stride${k}`,
  );
  return {
    target: around(whole),
    updates: around(patch),
    places: {
      shape: [narrow.size],
      constants: { ...constants, ...Object.fromEntries(steps) },
      code: `(corner, [i]) => { ${code}\nreturn ${position.join(' + ')}; }`,
    },
  };
}

const scattered = kernel(Paste, 'any', {
  name: 'scattered',
  handles: IN_PLACE,
  accepts: (inputs) => inputs[2] !== undefined || 'it is for a corner in a tensor',
  plan: (inputs) => planOf(inputs.at(0).shape, inputs.at(1).shape),
  calc(inputs, outputs, context) {
    const { plan, call, calc } = context;
    const [given, y] = [inputs.at(1), outputs.at(0).tensor];
    if (!plan || !inputs.at(0).tensor.sharesStorage(y) || !reshaped(y.layout, plan.target))
      return pasteAnew(inputs, outputs, context);
    const target = y.reshape(plan.target);
    const patch = given.dtype === y.dtype ? given.tensor : call(Map, [given], { code: '(x) => x', dtype: y.dtype })[0];
    const [places] = call(Generate, [inputs.at(2)], plan.places);
    calc(Scatter, [target, places, patch.reshape(plan.updates)], [target], { axis: 1 });
  },
});

/** What this family adds to Paste. */
export const movingPaste = { functions: {}, kernels: [scattered] } satisfies FunctionGroup;
