import { kindOf, type Kernel } from '@opyard/core';
import { Cholesky, Eigh, Qr, Svd } from '../functions.js';
import { CholeskyDecomposition, type Matrix } from 'ml-matrix';
import { Unsuitable, finite, overBatch } from './batches.js';
import type { ColumnMatrix } from './column-matrix.js';
import { eigh } from './eigh.js';
import { qr } from './qr.js';
import { svd } from './svd.js';

/** The symmetric matrix that has one triangle of `a`. */
function mirrored(a: ColumnMatrix, upper: boolean): ColumnMatrix {
  const symmetric = upper ? a.transposed() : a;
  for (let i = 0; i < a.rows; i++) for (let j = 0; j < i; j++) symmetric.set(j, i, symmetric.get(i, j));
  return symmetric;
}

/** The Hermitian matrix that Cholesky reads, which is refused if it is not finite. */
export function choleskyInput(a: ColumnMatrix, upper: boolean, complex: boolean): ColumnMatrix {
  // As in NumPy, the imaginary parts of the diagonal are not read.
  if (complex) for (let i = 0; i < a.rows; i += 2) a.set(i, i + 1, 0).set(i + 1, i, 0);
  return finite(mirrored(a, upper));
}

function cholesky(a: ColumnMatrix): Matrix {
  const factored = new CholeskyDecomposition(a);
  if (!factored.isPositiveDefinite()) throw new Unsuitable('is not positive definite');
  return factored.lowerTriangularMatrix;
}

const realOnly: Kernel['accepts'] = ([a]) =>
  kindOf(a!.dtype) !== 'complex' ||
  "it takes only real matrices. For complex ones, load the plug-in nativeKernels from 'opyard/native'";

/** The kernels of Cholesky, Qr, Svd and Eigh. */
export const decompositionKernels = [
  overBatch(Cholesky, ([a], { upper }, complex) => {
    const lower = cholesky(choleskyInput(a, upper, complex));
    return [upper ? lower.transpose() : lower];
  }),
  overBatch(Qr, ([a], { mode }) => qr(finite(a), mode === 'complete' ? a.rows : Math.min(a.rows, a.columns)), realOnly),
  overBatch(Svd, ([a], { fullMatrices }) => svd(finite(a), fullMatrices), realOnly),
  overBatch(Eigh, ([a], { upper }) => eigh(finite(mirrored(a, upper))), realOnly),
];
