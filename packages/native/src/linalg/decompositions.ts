import type { Kernel, Tensor } from '@opyard/core';
import { Cholesky, Eigh, Qr, Svd } from '@opyard/ops';
import type { Library } from '../library/index.js';
import type { Matrix } from '../library/lapack.js';
import { Unsuitable, type Batch } from './batch.js';
import { LEAST_ENTRIES, batchedKernel, sidesOf } from './batched-kernel.js';
import { expectFinite, keepTriangle, setUnitDiagonal } from './entries.js';
import { fixSigns } from './signs.js';

const iterated = { leastEntries: LEAST_ENTRIES.iterated, takesEmpty: true };

/** LAPACK's QR, unlike its SVD, does not scale entries whose sums would overflow. This leaves room for those. */
const HEADROOM = 2 ** 24;

function scale({ cells }: Matrix, factor: number): void {
  if (factor !== 1) for (let i = 0; i < cells.length; i++) cells[i]! *= factor;
}

export function expectConverged(converged: boolean): asserts converged {
  if (!converged) throw new Unsuitable("makes LAPACK's iteration fail");
}

/** A copy of the triangles of Hermitian matrices that are to be read, and their magnitudes. */
function trianglesOf(batch: Batch, matrices: Tensor, upper: boolean) {
  const a = batch.read(matrices);
  batch.each((i) => keepTriangle(a.at(i), upper));
  return [a, batch.magnitudes(a)] as const;
}

export const decompositionKernels = (library: Library): Kernel[] => [
  ...batchedKernel(library, Cholesky, {
    leastEntries: LEAST_ENTRIES.eliminated,
    compute(batch, [matrices], { upper }) {
      const [a, magnitudes] = trianglesOf(batch, matrices, upper);
      batch.each((i) => {
        expectFinite(magnitudes[i]!);
        if (!library.lapack.cholesky(a.at(i), upper)) throw new Unsuitable('is not positive definite');
      });
      return [a];
    },
  }),

  ...batchedKernel(library, Qr, {
    ...iterated,
    compute(batch, [matrices], { mode }) {
      const [rows, columns] = sidesOf(matrices);
      const inner = mode === 'complete' ? rows : Math.min(rows, columns);
      const [a, q] = [batch.read(matrices), batch.zeros(rows, inner)];
      const magnitudes = batch.magnitudes(a);
      batch.each((i) => {
        if (matrices.size === 0) return setUnitDiagonal(q.at(i));
        expectFinite(magnitudes[i]!);
        const unit = magnitudes[i]! > Number.MAX_VALUE / HEADROOM ? HEADROOM : 1;
        scale(a.at(i), 1 / unit);
        library.lapack.qr(a.at(i), q.at(i));
        scale(a.at(i), unit);
      });
      return [q, batch.upper(a)];
    },
  }),

  ...batchedKernel(library, Svd, {
    ...iterated,
    compute(batch, [matrices], { fullMatrices }) {
      const [rows, columns] = sidesOf(matrices);
      const count = Math.min(rows, columns);
      const [a, s] = [batch.read(matrices), batch.zeros(count, 1, 'float64')];
      const u = batch.zeros(rows, fullMatrices ? rows : count);
      const vh = batch.zeros(fullMatrices ? columns : count, columns);
      const magnitudes = batch.magnitudes(a);
      batch.each((i) => {
        if (count === 0) return [u.at(i), vh.at(i)].forEach(setUnitDiagonal);
        expectFinite(magnitudes[i]!);
        expectConverged(library.lapack.svd(a.at(i), u.at(i), s.at(i).cells, vh.at(i)));
        fixSigns(u.at(i), vh.at(i), count);
      });
      return [u, s, vh];
    },
  }),

  ...batchedKernel(library, Eigh, {
    ...iterated,
    compute(batch, [matrices], { upper }) {
      const [a, magnitudes] = trianglesOf(batch, matrices, upper);
      const values = batch.zeros(sidesOf(matrices)[0], 1, 'float64');
      batch.each((i) => {
        expectFinite(magnitudes[i]!);
        expectConverged(library.lapack.eigh(a.at(i), upper, values.at(i).cells));
        fixSigns(a.at(i));
      });
      return [values, a];
    },
  }),
];
