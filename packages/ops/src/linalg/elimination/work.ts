// What the steps of an elimination share. Their matrices always have one batch axis: [count, rows, columns].
import { kindOf, realOf, type DType, type KernelContext, type Tensor } from '@opyard/core';

/** One call's elimination. */
export interface Work extends Pick<KernelContext, 'call' | 'calc' | 'empty'> {
  /** What it computes in. */
  readonly dtype: DType;
  /** The most columns that one launch of LU factors. */
  readonly panel: number;
  /** The largest matrices of `dtype` whose code is written out, with every entry in a register. */
  readonly unrolled: number;
  /** The rows of the blocks in which such code solves a larger triangle, or 0 if their many launches would cost more. */
  readonly unrolledRows: number;
  /** The largest matrices that can be tested for singularity with no rounding. */
  readonly testable: number;
  /** Whether threads share the rows of a triangle's block. Otherwise each solves a column alone. */
  readonly sharesRows: boolean;
  /** A device's own way to factor a panel, or its negative, in one launch. */
  readonly factorPanel?: (a: Tensor, isNegated: boolean, lu: Tensor, order: Tensor) => void;
}

export const isSingle = (dtype: DType): boolean => realOf(dtype) === 'float32';

/** Kernel code that defines `size`, by which LAPACK chooses pivots. */
export const sizeIn = (dtype: DType): string =>
  `const size = (x) => ${kindOf(dtype) === 'complex' ? 'abs(real(x)) + abs(imag(x))' : 'abs(x)'};`;

/** The length of a tile that holds `length` elements. Each is another program, so there are few: the powers of 4. */
export const capacityFor = (length: number): number => 4 ** Math.max(1, Math.ceil(Math.log2(length) / 2));

/** Where to cut `length` in two: about the middle, and after whole blocks. */
export const middleOf = (length: number, block: number): number => block * Math.ceil(length / block / 2);

/** Writes each piece of code once. The arguments are sizes, dtypes and flags, so there are few. */
export function remembered<Args extends unknown[], Result>(
  write: (...args: Args) => Result,
): (...args: Args) => Result {
  const written = new Map<string, Result>();
  return (...args) => {
    const key = args.join();
    if (!written.has(key)) written.set(key, write(...args));
    return written.get(key)!;
  };
}

/** The shape of a batch of matrices. */
export const sidesOf = (x: Tensor) => x.shape as readonly [count: number, rows: number, columns: number];

type Range = readonly [start: number, stop?: number];

/** A view of some rows and columns of each matrix. */
export const part = (x: Tensor, [top, bottom]: Range, [left, right]: Range = [0]): Tensor =>
  x.slice(null, [top, bottom ?? null], [left, right ?? null]);

/** A view of each matrix's transpose. */
export const transposed = (x: Tensor): Tensor => x.transpose([0, 2, 1]);
