import { BufferArg, OpyardError, defineFunction, formatSpec, kernel, resultType, sizeOf } from '@opyard/core';
import { HANDLES_ALL, type FunctionGroup } from '../function-group.js';
import { Map } from '../primitives/functions.js';
import { MatMul } from './matmul.js';

const MULTIPLY = { code: '(a, b) => a * b' };

/** Every element of one input times every element of the other. */
export const Outer = defineFunction({
  name: 'Outer',
  doc: 'The matrix of every element of a times every element of b. Both are flattened.',
  inputs: ['a', 'b'],
  outputs: ['y'],
  infer: ([a, b]) => [{ shape: [sizeOf(a.shape), sizeOf(b.shape)], dtype: resultType(a, b) }],
  gradient: 'auto',
  examples: [{ inputs: [[2], [3, 4, 5]], outputs: [[[6, 8, 10]]] }],
});

/** The axis of its second input that Dot sums over. */
const summedAxis = (rank: number) => Math.max(0, rank - 2);

/** The dot product. */
export const Dot = defineFunction({
  name: 'Dot',
  doc: "The dot product, as NumPy's dot: it sums over the last axis of a and the only or last but one of b.",
  inputs: ['a', 'b'],
  outputs: ['y'],
  infer([a, b]) {
    const dtype = resultType(a, b);
    if (a.shape.length === 0 || b.shape.length === 0) return [{ shape: [...a.shape, ...b.shape], dtype }];
    const axis = summedAxis(b.shape.length);
    if (a.shape.at(-1) !== b.shape[axis]) {
      const reason = `The last axis of ${formatSpec(a)} must be as long as axis ${axis} of ${formatSpec(b)}.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    return [{ shape: [...a.shape.slice(0, -1), ...b.shape.toSpliced(axis, 1)], dtype }];
  },
  gradient: 'auto',
  examples: [{ inputs: [{ data: [1, 2, 3] }, { data: [4, 5, 6] }], outputs: [32] }],
});

const outer = kernel(Outer, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, { calc, tensor }) {
    const { dtype } = outputs.at(0);
    const [a, b] = inputs.all.map((each) => (each.isScalar ? tensor(each.scalar!, { dtype }) : each.tensor));
    calc(Map, [a!.reshape([a!.size, 1]), b!.reshape([b!.size])], outputs, MULTIPLY);
  },
});

const dot = kernel(Dot, 'any', {
  handles: HANDLES_ALL,
  calc(inputs, outputs, { calc }) {
    const [a, b] = [inputs.at(0), inputs.at(1)];
    if (a.shape.length === 0 || b.shape.length === 0) return calc(Map, inputs, outputs, MULTIPLY);
    // Axes of length 1 make each row of a a matrix of its own, which meets the whole batch of b.
    const batch = b.shape.slice(0, -2);
    if (batch.length === 0 || a.shape.length === 1) return calc(MatMul, inputs, outputs);
    const rows = a.tensor.reshape([...a.shape.slice(0, -1), ...batch.map(() => 1), 1, a.shape.at(-1)!]);
    const y = outputs.at(0);
    calc(MatMul, [rows, b], [new BufferArg(y.tensor.reshape(y.shape.toSpliced(-1, 0, 1)), y.mode)]);
  },
});

export const contractions = { functions: { Outer, Dot }, kernels: [outer, dot] } satisfies FunctionGroup;
