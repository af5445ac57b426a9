// Kernel code cannot stop to ask the host. So each matrix is computed whatever it holds, and gets a verdict beside its result.
import type { DType, Tensor } from '@opyard/core';
import { Generate, Reduce } from '../../primitives/functions.js';
import { isSingle, sidesOf, sizeIn, type Work } from './work.js';

/** The bits of a verdict, which is an int32. One with none means that the result stands. */
export const VERDICT = {
  /** The matrix has no result. */
  failed: 1,
  /** A pivot is so small that it may be the rounding error of a zero. */
  suspect: 2,
  /** The entries are not finite, or so near an end of float64's range that the result may have suffered. */
  extreme: 4,
} as const;

/** A pivot above this part of its column is no rounding error. */
const suspectIn = (dtype: DType) => `2 ** ${isSingle(dtype) ? -10 : -26}`;
const [LEAST, GREATEST] = ['2 ** -900', '2 ** 1000'];

/** Kernel code that defines `judge`, which takes the size of a pivot and about that of its whole column of u. */
export function judgeIn(dtype: DType): string {
  const extreme = `(column <= ${GREATEST} && (column >= ${LEAST} || column === 0) ? 0 : ${VERDICT.extreme})`;
  return `const judge = (pivot, column) => int32(
    (pivot === 0 ? ${VERDICT.failed} : 0) |
    (pivot <= column * ${suspectIn(dtype)} ? ${VERDICT.suspect} : 0) |
    ${isSingle(dtype) ? 0 : extreme}
  );`;
}

/** Kernel code for the verdict on all the columns of a small matrix. A shorter test comes first, which most pass. */
export function judgeAll(dtype: DType, pivots: readonly string[], columns: readonly string[]): string {
  const total = `(${columns.join(' + ')})`;
  const [floor, ceiling] = isSingle(dtype) ? [0, 'Infinity'] : [LEAST, GREATEST];
  const tests = [
    `(${total} < ${ceiling})`,
    ...pivots.map((pivot) => `(${pivot} > ${total} * ${suspectIn(dtype)} + ${floor})`),
  ];
  return `${tests.join(' & ')} ? 0 : ${pivots.map((pivot, k) => `judge(${pivot}, ${columns[k]})`).join(' | ')}`;
}

/** Kernel code for the verdict that fails a matrix unless `condition` holds. */
export const unless = (condition: string): string => `int32(${condition} ? 0 : ${VERDICT.failed})`;

/** The verdict of each matrix, from kernel code that gives one for each of its columns `k`. */
export function byColumn({ call }: Work, a: Tensor, body: string): Tensor {
  const [count, , columns] = sidesOf(a);
  using each = call(Generate, [a], { shape: [count, columns], code: `(a, [z, k]) => { ${body} }` })[0]!;
  return call(Reduce, [each], { axis: 1, code: '(a, b) => a | b', identity: 0, commutative: true })[0]!;
}

/** The verdicts on the factors of square matrices. */
export function judgeFactors(work: Work, lu: Tensor): Tensor {
  const { dtype, testable } = work;
  // With no exact test to follow, a pivot counts as zero if it is within the rounding of what was subtracted from it.
  const isTestable = sidesOf(lu)[1] <= testable;
  const isLost = `isFinite(subtracted) && pivot <= subtracted * 2 ** ${isSingle(dtype) ? -20 : -42}`;
  return byColumn(
    work,
    lu,
    `${sizeIn(dtype)}
    ${judgeIn(dtype)}
    const pivot = size(a.at(z, k, k));
    let column = pivot, subtracted = castLike(pivot, 0);
    for (let i = 0; i < k; i++) {
      column = max(column, size(a.at(z, i, k)));
      ${isTestable ? '' : 'subtracted += size(a.at(z, k, i)) * size(a.at(z, i, k));'}
    }
    return judge(${isTestable ? '' : `${isLost} ? 0 : `}pivot, column);`,
  );
}
