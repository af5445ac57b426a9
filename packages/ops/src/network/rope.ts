import { BufferArg, Layout, OpyardError, broadcast, defineFunction, formatSpec, kernel, z } from '@opyard/core';
import type { Tensor } from '@opyard/core';
import { workingDType } from '../accumulation.js';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Vectorize } from '../primitives/functions.js';
import { FLOATS, promoted } from './arguments.js';

/** The rotary position embedding. */
export const Rope = defineFunction({
  name: 'Rope',
  doc: 'Rotates element i of the last axis with element i + d/2. cos and sin broadcast to [..., d/2].',
  shadowable: true,
  inputs: ['x', 'cos', 'sin'],
  outputs: ['y'],
  dtypes: FLOATS,
  config: z.object({ interleaved: z.boolean().default(false).describe('Pairs element 2i with 2i + 1 instead.') }),
  infer([x, cos, sin]) {
    const half = x.shape.at(-1)! / 2;
    if (!Number.isInteger(half))
      throw new OpyardError('SHAPE_MISMATCH', `'x' must end in an even length, but is ${formatSpec(x)}.`);
    for (const { dtype, shape } of [cos, sin]) broadcast(new Layout(dtype, shape), x.shape.with(-1, half));
    return [{ shape: x.shape, dtype: promoted(x, cos, sin) }];
  },
  gradient: 'auto',
  examples: [
    {
      inputs: [
        [1, 2, 3, 4],
        [0, 1],
        [1, 0],
      ],
      outputs: [[-3, 2, 1, 4]],
    },
  ],
});

const rope = kernel(Rope, 'any', {
  handles: HANDLES_ALL,
  plan(_, outputs, { config: { interleaved } }) {
    const { dtype, shape } = outputs.at(0);
    const [T, rows, half] = [workingDType(dtype), shape.slice(0, -1), shape.at(-1)! / 2];
    const code = `(a, b, cos, sin) => {
      const isFirst = build([2, 1], (i) => i === 0);
      return ${T}(where(isFirst, a, b)) * cos + ${T}(where(isFirst, -b, a)) * sin;
    }`;
    return {
      halved: [...rows, half],
      paired: [...rows, ...(interleaved ? [half, 2] : [2, half])],
      order: [...rows.keys(), ...(interleaved ? [-1, -2] : [-2, -1])],
      sides: [0, 1].map((side) => [...rows.map(() => null), side]),
      rotate: { signature: '(h),(h),(h),(h)->(2,h)', code, dtype },
    };
  },
  calc(inputs, outputs, { plan, calc }) {
    const inPairs = (x: Tensor) => x.reshape(plan.paired).transpose(plan.order);
    const [x, y] = [inPairs(inputs.at(0).tensor), outputs.at(0)];
    const angles = [1, 2].map((i) => inputs.at(i).tensor.broadcastTo(plan.halved));
    calc(
      Vectorize,
      [...plan.sides.map((side) => x.slice(...side)), ...angles],
      [new BufferArg(inPairs(y.tensor), y.mode)],
      plan.rotate,
    );
  },
});

/** Rope, with its portable kernel. */
export const rotation = { functions: { Rope }, kernels: [rope] } satisfies FunctionGroup;
