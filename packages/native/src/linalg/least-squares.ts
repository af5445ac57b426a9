import type { Kernel } from '@opyard/core';
import { Lstsq } from '@opyard/ops';
import type { BlasDType } from '../library/blas.js';
import type { Library } from '../library/index.js';
import type { Matrix } from '../library/lapack.js';
import { LEAST_ENTRIES, batchedKernel, sidesOf } from './batched-kernel.js';
import { expectConverged } from './decompositions.js';
import { copyRows, expectFinite } from './entries.js';

const linesOf = ({ rows, columns }: Matrix) => ({ areColumns: true, lines: columns, length: rows, step: rows });
const bytesOf = ({ buffer, byteOffset, byteLength }: Float64Array) => new Uint8Array(buffer, byteOffset, byteLength);

/** Sums the squares in each column of `a @ x - b`, and overwrites `b`. LAPACK's own sums hold only at full rank. */
function sumResiduals(library: Library, dtype: BlasDType, a: Matrix, x: Matrix, b: Matrix, sums: Float64Array): void {
  const [{ cells }, length] = [b, b.rows * b.parts];
  for (let i = 0; i < cells.length; i++) cells[i] = -cells[i]!;
  const gemm = library.gemm(dtype, linesOf(a), linesOf(x), linesOf(b));
  gemm(bytesOf(a.cells), bytesOf(x.cells), bytesOf(cells), true);
  for (let j = 0; j < b.columns; j++)
    for (let i = j * length; i < (j + 1) * length; i++) sums[j]! += cells[i]! * cells[i]!;
}

export const leastSquaresKernels = (library: Library): Kernel[] =>
  batchedKernel(library, Lstsq, {
    leastEntries: LEAST_ENTRIES.iterated,
    compute(batch, [matrices, given], config) {
      const [[rows, columns], [, sides]] = [sidesOf(matrices), sidesOf(given)];
      const { rcond = Number.EPSILON * Math.max(rows, columns) } = config;
      const [a, b, x] = [batch.read(matrices), batch.read(given), batch.zeros(columns, sides)];
      const [spent, both] = [batch.read(matrices), batch.zeros(Math.max(rows, columns), sides)];
      const reals = (count: number) => batch.zeros(count, 1, 'float64');
      const [residuals, ranks, s] = [reals(rows > columns ? sides : 0), reals(1), reals(Math.min(rows, columns))];
      const magnitudes = [a, b].map((each) => batch.magnitudes(each));
      batch.each((i) => {
        for (const each of magnitudes) expectFinite(each[i]!);
        copyRows(b.at(i), both.at(i));
        // LAPACK takes an rcond of 0, or from 1 up, for its own epsilon. From 1 up, no singular value counts.
        const rank = library.lapack.leastSquares(spent.at(i), both.at(i), s.at(i).cells, rcond || Number.MIN_VALUE);
        expectConverged(rank !== undefined);
        if (rcond < 1) {
          ranks.at(i).cells[0] = rank;
          copyRows(both.at(i), x.at(i));
        }
        if (rows > columns) sumResiduals(library, batch.dtype, a.at(i), x.at(i), b.at(i), residuals.at(i).cells);
      });
      return [x, residuals, ranks, s];
    },
  });
