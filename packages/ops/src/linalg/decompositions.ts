import { defineFunction, z, type Shape, type TensorSpec } from '@opyard/core';
import type { FunctionGroup } from '../function-group.js';
import { MATRICES, matricesOf, realResultDType, resultDType, squaresOf, twoByTwo } from './matrices.js';

/** A factor of each of these shapes for each matrix of `a`. */
const factors = (a: TensorSpec, ...shapes: Shape[]): TensorSpec[] =>
  shapes.map((shape) => ({ shape: [...a.shape.slice(0, -2), ...shape], dtype: resultDType(a) }));

/** `count` real values for each matrix of `a`. */
const realValues = (a: TensorSpec, count: number): TensorSpec => ({
  shape: [...a.shape.slice(0, -2), count],
  dtype: realResultDType(a),
});

const upper = z.boolean().default(false);

/** The LU decomposition, with partial pivoting. */
export const Lu = defineFunction({
  name: 'Lu',
  doc: "a = p @ l @ u, as SciPy's lu: p is a permutation, l is lower triangular with ones on its diagonal, and u is upper triangular. a may be oblong or singular.",
  shadowable: true,
  inputs: ['a'],
  outputs: ['p', 'l', 'u'],
  dtypes: MATRICES,
  gradient: [],
  config: z.object({
    pIndices: z.boolean().default(false).describe('Gives p as int32 indices of rows, so that a = l[p] @ u.'),
  }),
  infer([a], { pIndices }): TensorSpec[] {
    const { batch, rows, columns } = matricesOf(a);
    const inner = Math.min(rows, columns);
    const p: TensorSpec = pIndices
      ? { shape: [...batch, rows], dtype: 'int32' }
      : { shape: [...batch, rows, rows], dtype: realResultDType(a) };
    return [p, ...factors(a, [rows, inner], [inner, columns])];
  },
  examples: [
    {
      inputs: [twoByTwo(1, 2, 4, 4)],
      outputs: [twoByTwo(0, 1, 1, 0), twoByTwo(1, 0, 0.25, 1), twoByTwo(4, 4, 0, 1)],
    },
  ],
});

/** The Cholesky factor of a matrix. */
export const Cholesky = defineFunction({
  name: 'Cholesky',
  doc: 'The lower triangular y of a = y @ conj(y).T, from the lower triangle of a. A matrix that is not positive definite is an error.',
  inputs: ['a'],
  outputs: ['y'],
  dtypes: MATRICES,
  gradient: [],
  config: z.object({ upper: upper.describe('Reads the upper triangle, and gives the upper triangular factor.') }),
  infer([a]) {
    const { size } = squaresOf(a);
    return factors(a, [size, size]);
  },
  examples: [{ inputs: [twoByTwo(4, 2, 2, 10)], outputs: [twoByTwo(2, 0, 1, 3)] }],
});

/** The QR decomposition. */
export const Qr = defineFunction({
  name: 'Qr',
  doc: "a = q @ r, where q has orthonormal columns and r is upper triangular, with NumPy's signs.",
  inputs: ['a'],
  outputs: ['q', 'r'],
  dtypes: MATRICES,
  config: z.object({
    mode: z
      .enum(['reduced', 'complete'])
      .default('reduced')
      .describe('For an m by n matrix, q has min(m, n) columns, or m.'),
  }),
  infer([a], { mode }) {
    const { rows, columns } = matricesOf(a);
    const inner = mode === 'complete' ? rows : Math.min(rows, columns);
    return factors(a, [rows, inner], [inner, columns]);
  },
  examples: [{ inputs: [twoByTwo(3, 5, 4, 10)], outputs: [twoByTwo(-0.6, -0.8, -0.8, 0.6), twoByTwo(-5, -11, 0, 2)] }],
});

/** The singular value decomposition. */
export const Svd = defineFunction({
  name: 'Svd',
  doc: 'a = u @ diag(s) @ vh, with s descending. The entry of greatest magnitude in each column of u is real and positive.',
  inputs: ['a'],
  outputs: ['u', 's', 'vh'],
  dtypes: MATRICES,
  config: z.object({
    fullMatrices: z
      .boolean()
      .default(true)
      .describe('Makes u and vh square. Otherwise they have one vector for each singular value.'),
  }),
  infer([a], { fullMatrices }) {
    const { rows, columns } = matricesOf(a);
    const count = Math.min(rows, columns);
    const [u, vh] = factors(a, [rows, fullMatrices ? rows : count], [fullMatrices ? columns : count, columns]);
    return [u!, realValues(a, count), vh!];
  },
  examples: [
    { inputs: [twoByTwo(8, -3, 6, 4)], outputs: [twoByTwo(0.8, -0.6, 0.6, 0.8), [10, 5], twoByTwo(1, 0, 0, 1)] },
  ],
});

/** The eigenvalues and eigenvectors of a symmetric matrix. */
export const Eigh = defineFunction({
  name: 'Eigh',
  doc: 'The ascending eigenvalues of a symmetric or Hermitian matrix, from its lower triangle, and its eigenvectors as columns. The entry of greatest magnitude in each is real and positive.',
  inputs: ['a'],
  outputs: ['values', 'vectors'],
  dtypes: MATRICES,
  config: z.object({ upper: upper.describe('Reads the upper triangle.') }),
  infer([a]) {
    const { size } = squaresOf(a);
    return [realValues(a, size), ...factors(a, [size, size])];
  },
  examples: [{ inputs: [twoByTwo(34, 12, 12, 41)], outputs: [[25, 50], twoByTwo(0.8, 0.6, -0.6, 0.8)] }],
});

/** The Functions that factor a matrix. */
export const decompositions = { functions: { Lu, Cholesky, Qr, Svd, Eigh }, kernels: [] } satisfies FunctionGroup;
