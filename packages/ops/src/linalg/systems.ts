import { defineFunction, z, type TensorSpec } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { MATRICES, matricesOf, realResultDType, resultDType, squaresOf, systemsOf, twoByTwo } from './matrices.js';

const example = twoByTwo(1, 2, 3, 4);

function solutions([a, b]: [TensorSpec, TensorSpec]): TensorSpec[] {
  const { size } = squaresOf(a);
  const { batch, sides } = systemsOf(a, b);
  return [{ shape: [...batch, size, ...sides], dtype: resultDType(a, b) }];
}

/** Solves linear systems. */
export const Solve = defineFunction({
  name: 'Solve',
  doc: 'The x of a @ x = b, for square a. b is one vector or matrices, whose batch broadcasts. A singular a is an error.',
  inputs: ['a', 'b'],
  outputs: ['x'],
  dtypes: MATRICES,
  gradient: [],
  infer: solutions,
  examples: [{ inputs: [example, [5, 11]], outputs: [[1, 2]] }],
});

/** Solves triangular systems. */
export const SolveTriangular = defineFunction({
  name: 'SolveTriangular',
  doc: "The x of a @ x = b, from one triangle of a, as SciPy's solve_triangular. b is as in Solve. A zero on the diagonal is an error.",
  shadowable: true,
  inputs: ['a', 'b'],
  outputs: ['x'],
  dtypes: MATRICES,
  gradient: [],
  config: z.object({
    lower: z.boolean().default(false).describe('Reads the lower triangle of a, and not the upper.'),
    trans: z
      .enum(['N', 'T', 'C'])
      .default('N')
      .describe("Solves with a itself ('N'), its transpose ('T') or its conjugate transpose ('C')."),
    unitDiagonal: z.boolean().default(false).describe('Takes the diagonal of a to be ones, and does not read it.'),
  }),
  infer: solutions,
  examples: [
    { inputs: [example, [5, 8]], outputs: [[1, 2]] },
    { inputs: [example, [7, 8]], config: { lower: true, trans: 'T' }, outputs: [[1, 2]] },
  ],
});

/** Solves linear systems in the sense of least squares. */
export const Lstsq = defineFunction({
  name: 'Lstsq',
  doc: "The shortest x that brings a @ x nearest to b, as NumPy's lstsq, with the rank and the singular values s of a. b is as in Solve. residuals has the sum of squares of each column of b - a @ x if a has more rows than columns, and is otherwise empty.",
  shadowable: true,
  inputs: ['a', 'b'],
  outputs: ['x', 'residuals', 'rank', 's'],
  dtypes: MATRICES,
  config: z.object({
    rcond: z
      .number()
      .nonnegative()
      .optional()
      .describe(
        "Singular values up to this part of the greatest count as zero. By default it is float64's epsilon times the longer side of a.",
      ),
  }),
  infer([a, b]): TensorSpec[] {
    const { rows, columns } = matricesOf(a);
    const { batch, sides } = systemsOf(a, b);
    const real = realResultDType(a, b);
    return [
      { shape: [...batch, columns, ...sides], dtype: resultDType(a, b) },
      { shape: [...batch, rows > columns ? (sides[0] ?? 1) : 0], dtype: real },
      { shape: batch, dtype: 'int32' },
      { shape: [...batch, Math.min(rows, columns)], dtype: real },
    ];
  },
  examples: [
    {
      inputs: [{ shape: [3, 2], data: [3, 0, 4, 0, 0, 2] }, [7, 1, 4]],
      outputs: [[1, 2], [25], { data: 2, dtype: 'int32' }, [5, 2]],
    },
  ],
});

/** The inverse of a matrix. */
export const Inverse = defineFunction({
  name: 'Inverse',
  doc: 'The inverse of each square matrix. A singular one is an error.',
  inputs: ['a'],
  outputs: ['y'],
  dtypes: MATRICES,
  gradient: [],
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
  gradient: [],
  infer: ([a]) => [{ shape: squaresOf(a).batch, dtype: resultDType(a) }],
  examples: [{ inputs: [example], outputs: [-2] }],
});

/** The Functions that rest on elimination. */
export const systems = {
  functions: { Solve, SolveTriangular, Lstsq, Inverse, Det },
  kernels: [],
} satisfies FunctionGroup;
