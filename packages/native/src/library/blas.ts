// The matrix product of BLAS, by its C interface, which takes matrices in either order.
import { OpyardError, bytesOf, type DType } from '@opyard/core';
import type { LibraryHandle } from 'koffi';

export const [ROW_MAJOR, COLUMN_MAJOR] = [101, 102];

/** The codes for a matrix as it is, transposed, and conjugated too. */
export const TRANSPOSITIONS = { N: 111, T: 112, C: 113 };

/** Each dtype's routine, the C type of its scale factors, and their values for 0 and 1. */
const GEMMS = {
  float32: ['cblas_sgemm', 'float', 0, 1],
  float64: ['cblas_dgemm', 'double', 0, 1],
  complex64: ['cblas_cgemm', 'void *', Float32Array.of(0, 0), Float32Array.of(1, 0)],
  complex128: ['cblas_zgemm', 'void *', Float64Array.of(0, 0), Float64Array.of(1, 0)],
} as const;

/** A dtype that BLAS computes in. */
export type BlasDType = keyof typeof GEMMS;

export const isBlasDType = (dtype: DType): dtype is BlasDType => dtype in GEMMS;

/** How BLAS sees a matrix: as `lines` dense rows or columns of `length` elements, which start `step` apart. */
export interface Lines {
  readonly areColumns: boolean;
  readonly lines: number;
  readonly length: number;
  readonly step: number;
}

/** Computes a product. Each matrix is given as the bytes from its first element to the end of its allocation. */
export type Gemm = (a: Uint8Array, b: Uint8Array, y: Uint8Array, adds: boolean) => void;

export interface Blas {
  /** The routine for `y = a @ b`, or `y += a @ b`, on matrices that lie like these. */
  readonly gemm: (dtype: BlasDType, a: Lines, b: Lines, y: Lines) => Gemm;
}

/** Refuses a call that native code could crash on. */
export function expectSafe(isSafe: boolean, routine: string): void {
  if (!isSafe) throw new OpyardError('KERNEL_FAILED', `The arguments of ${routine} do not fit, so it was not called.`);
}

/** Whether a length is positive, and within the integers that the library takes. */
export const isCount = (value: number): boolean => value > 0 && value === (value | 0);

const shapeOf = ({ areColumns, lines, length }: Lines): [number, number] =>
  areColumns ? [length, lines] : [lines, length];

export function bindBlas(handle: LibraryHandle): Blas {
  const routines = new Map(
    Object.entries(GEMMS).map(([dtype, [name, scale]]) => [
      dtype,
      handle.func(
        `void ${name}(int, int, int, int, int, int, ${scale}, void *, int, void *, int, ${scale}, void *, int)`,
      ),
    ]),
  );
  return {
    gemm(dtype, a, b, y) {
      const [[name, , zero, one], routine] = [GEMMS[dtype], routines.get(dtype)!];
      const [[m, n], k] = [shapeOf(y), shapeOf(a)[1]];
      const isValid = ({ lines, length, step }: Lines) => [lines, length, step].every(isCount) && step >= length;
      expectSafe([a, b, y].every(isValid) && shapeOf(a)[0] === m && shapeOf(b).join() === `${k},${n}`, name);

      const extentOf = ({ lines, length, step }: Lines) => ((lines - 1) * step + length) * bytesOf(dtype);
      const [aBytes, bBytes, yBytes] = [extentOf(a), extentOf(b), extentOf(y)];
      const order = y.areColumns ? COLUMN_MAJOR : ROW_MAJOR;
      const [aForm, bForm] = [a, b].map(({ areColumns }) => TRANSPOSITIONS[areColumns === y.areColumns ? 'N' : 'T']);
      return (left, right, result, adds) => {
        expectSafe(left.length >= aBytes && right.length >= bBytes && result.length >= yBytes, name);
        routine(order, aForm, bForm, m, n, k, one, left, a.step, right, b.step, adds ? one : zero, result, y.step);
      };
    },
  };
}
