import type { MatrixHandle, SparseMatrix } from '@opyard/core';

/** A handle of the C API. */
export class CMatrix {
  /** @internal */
  destroyed = false;

  /** @internal */
  constructor(
    /** What to pass to `rt.call`; undefined for a "none" handle. `matrixSparseCopyFrom` replaces it. */
    public matrix: MatrixHandle | SparseMatrix | undefined,
    /** For a sparse matrix: the most entries that it takes, and whether all of them are 1. */
    readonly sparse?: { readonly capacity: number; readonly binary: boolean },
  ) {}
}
