import { OpyardError, broadcastShapes, defineFunction, formatSpec, type TensorSpec } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { MATRICES, resultDType, squaresOf, twoByTwo } from './matrices.js';

const example = twoByTwo(1, 2, 3, 4);

/** Solves linear systems. */
export const Solve = defineFunction({
  name: 'Solve',
  doc: 'The x of a @ x = b, for square a. b is one vector or matrices, whose batch broadcasts. A singular a is an error.',
  inputs: ['a', 'b'],
  outputs: ['x'],
  dtypes: MATRICES,
  infer([a, b]): TensorSpec[] {
    const { batch, size } = squaresOf(a);
    const system = b.shape.slice(-2);
    if (system[0] !== size) {
      const reason = `With ${formatSpec(a)}, 'b' must be [${size}] or [..., ${size}, k], not ${formatSpec(b)}.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    return [{ shape: [...broadcastShapes(batch, b.shape.slice(0, -2)), ...system], dtype: resultDType(a, b) }];
  },
  examples: [{ inputs: [example, [5, 11]], outputs: [[1, 2]] }],
});

/** The inverse of a matrix. */
export const Inverse = defineFunction({
  name: 'Inverse',
  doc: 'The inverse of each square matrix. A singular one is an error.',
  inputs: ['a'],
  outputs: ['y'],
  dtypes: MATRICES,
  infer([a]): TensorSpec[] {
    const { batch, size } = squaresOf(a);
    return [{ shape: [...batch, size, size], dtype: resultDType(a) }];
  },
  examples: [{ inputs: [example], outputs: [twoByTwo(-2, 1, 1.5, -0.5)] }],
});

/** The determinant of a matrix. */
export const Det = defineFunction({
  name: 'Det',
  doc: 'The determinant of each square matrix.',
  inputs: ['a'],
  outputs: ['y'],
  dtypes: MATRICES,
  infer: ([a]) => [{ shape: squaresOf(a).batch, dtype: resultDType(a) }],
  examples: [{ inputs: [example], outputs: [-2] }],
});

/** The Functions that rest on elimination. */
export const systems = { functions: { Solve, Inverse, Det }, kernels: [] } satisfies FunctionGroup;
