// The routines of LAPACK, in double precision. Each reads its sizes from its matrices, and checks that they agree.
import type { LibraryHandle } from 'koffi';
import { expectSafe } from './blas.js';
import { bindFortran, type Argument } from './fortran.js';

/** A dense matrix in column-major order. An entry is one cell, or two for a complex number. */
export interface Matrix {
  readonly cells: Float64Array;
  readonly rows: number;
  readonly columns: number;
  readonly parts: 1 | 2;
}

/** The real and the complex name of each routine. */
const ROUTINES = {
  getrf: ['dgetrf', 'zgetrf'],
  getrs: ['dgetrs', 'zgetrs'],
  potrf: ['dpotrf', 'zpotrf'],
  geqrf: ['dgeqrf', 'zgeqrf'],
  orgqr: ['dorgqr', 'zungqr'],
  syevd: ['dsyevd', 'zheevd'],
  gesdd: ['dgesdd', 'zgesdd'],
  gelsd: ['dgelsd', 'zgelsd'],
} as const;

type Routine = keyof typeof ROUTINES;

/** Up to this size, gelsd's division into halves stops. */
const LEAF = 25;

/** Refuses matrices that lack the shapes beside them, or the cells for those, or that mix real and complex. */
function expectShapes(routine: Routine, ...expected: [Matrix, number, number][]): void {
  const { parts } = expected[0]![0];
  const fits = ([a, rows, columns]: [Matrix, number, number]) =>
    a.rows === rows && a.columns === columns && a.parts === parts && a.cells.length === rows * columns * parts;
  expectSafe(expected.every(fits), routine);
}

/** A matrix as a routine takes it: its cells, and the distance between its columns. */
const placed = ({ cells, rows }: Matrix) => [cells, rows];

/** What only the complex form of a routine takes. */
const ifComplex = ({ parts }: Matrix, args: () => Argument[]) => (parts === 2 ? args() : []);

export function bindLapack(handle: LibraryHandle) {
  const fortran = bindFortran(handle, Object.values(ROUTINES).flat());
  const run = (routine: Routine, { parts }: Matrix, args: Argument[]) =>
    fortran(ROUTINES[routine][parts - 1]!, ...args);

  /** Asks a routine how much workspace it wants between these arguments, and runs it with that. */
  function runWithWork(routine: Routine, a: Matrix, before: Argument[], after: Argument[] = []): number {
    const wanted = new Float64Array(2);
    run(routine, a, [...before, wanted, -1, ...after]);
    return run(routine, a, [...before, new Float64Array(wanted[0]! * a.parts), wanted[0]!, ...after]);
  }

  return {
    /** Overwrites `a` with l and u. Gives, for each step, the row that it swapped with, counted from 1. */
    lu(a: Matrix): Int32Array {
      expectShapes('getrf', [a, a.rows, a.columns]);
      const swaps = new Int32Array(Math.min(a.rows, a.columns));
      run('getrf', a, [a.rows, a.columns, ...placed(a), swaps]);
      return swaps;
    },

    /** Overwrites `b` with the solutions, given what `lu` made. */
    solve(lu: Matrix, swaps: Int32Array, b: Matrix): void {
      const n = lu.rows;
      expectShapes('getrs', [lu, n, n], [b, n, b.columns]);
      expectSafe(swaps.length === n && swaps.every((row) => row >= 1 && row <= n), 'getrs');
      run('getrs', lu, ['N', n, b.columns, ...placed(lu), swaps, ...placed(b)]);
    },

    /** Overwrites a triangle of `a` with its Cholesky factor. False if it is not positive definite. */
    cholesky(a: Matrix, upper: boolean): boolean {
      expectShapes('potrf', [a, a.rows, a.rows]);
      return run('potrf', a, [upper ? 'U' : 'L', a.rows, ...placed(a)]) === 0;
    },

    /** Fills `q`, and leaves r in the upper triangle of `a`. */
    qr(a: Matrix, q: Matrix): void {
      const [m, count] = [a.rows, Math.min(a.rows, a.columns)];
      expectShapes('geqrf', [a, m, a.columns], [q, m, q.columns === m ? m : count]);
      const scales = new Float64Array(count * a.parts);
      runWithWork('geqrf', a, [m, a.columns, ...placed(a), scales]);
      q.cells.set(a.cells.subarray(0, m * count * a.parts));
      runWithWork('orgqr', q, [m, q.columns, count, ...placed(q), scales]);
    },

    /** Overwrites a finite `a` with its eigenvectors, and fills `values`. False if the iteration fails. */
    eigh(a: Matrix, upper: boolean, values: Float64Array): boolean {
      const n = a.rows;
      expectShapes('syevd', [a, n, n]);
      expectSafe(values.length === n, 'syevd');
      const [reals, integers] = [2 * n * n + 5 * n + 1, 5 * n + 3];
      const more = [...ifComplex(a, () => [new Float64Array(reals), reals]), new Int32Array(integers), integers];
      return runWithWork('syevd', a, ['V', upper ? 'U' : 'L', n, ...placed(a), values], more) === 0;
    },

    /** Fills the factors of a finite `a`, which is overwritten. False if the iteration fails. */
    svd(a: Matrix, u: Matrix, s: Float64Array, vh: Matrix): boolean {
      const { rows: m, columns: n } = a;
      const [count, isFull] = [Math.min(m, n), u.columns === m && vh.rows === n];
      expectShapes('gesdd', [a, m, n], [u, m, isFull ? m : count], [vh, isFull ? n : count, n]);
      expectSafe(s.length === count, 'gesdd');
      const reals = count * Math.max(5 * count + 7, 2 * (m + n) + 1);
      const more = [...ifComplex(a, () => [new Float64Array(reals)]), new Int32Array(8 * count)];
      const args = [isFull ? 'A' : 'S', m, n, ...placed(a), s, ...placed(u), ...placed(vh)];
      return runWithWork('gesdd', a, args, more) === 0;
    },

    /**
     * Overwrites `b`, which has rows for the longer side of a finite `a`, with the solutions of least squares. Gives the
     * rank for an `rcond` between 0 and 1, or undefined if the iteration fails.
     */
    leastSquares(a: Matrix, b: Matrix, s: Float64Array, rcond: number): number | undefined {
      const [{ rows: m, columns: n }, sides] = [a, b.columns];
      const count = Math.min(m, n);
      expectShapes('gelsd', [a, m, n], [b, Math.max(m, n), sides]);
      expectSafe(s.length === count, 'gelsd');
      // Older releases do not answer a query for these two lengths.
      const levels = Math.ceil(Math.log2(count + 1));
      const reals = count * (10 + 2 * LEAF + 8 * levels) + (LEAF + 1) ** 2 + (n + 3 * LEAF + 2) * (sides + 1);
      const more = [...ifComplex(a, () => [new Float64Array(reals)]), new Int32Array(count * (3 * levels + 11))];
      const rank = new Int32Array(1);
      const args = [m, n, sides, ...placed(a), ...placed(b), s, Float64Array.of(rcond), rank];
      return runWithWork('gelsd', a, args, more) === 0 ? rank[0] : undefined;
    },
  };
}

export type Lapack = ReturnType<typeof bindLapack>;
