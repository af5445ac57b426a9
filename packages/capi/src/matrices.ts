import { MatrixHandle, SparseMatrix } from '@opyard/core';
import type { HostData, SparseOptions, TypedArray, Workspace } from '@opyard/core';
import { CMatrix } from './handle.js';
import { Status, statusOf } from './status.js';

type Handle = CMatrix | null | undefined;
/** What an array argument can be, since C has null pointers. */
type Pointer<Array> = Array | null | undefined;

/** float32 matrices behind handles, for ports of C code. Nothing here throws, and a failed call changes nothing. */
export interface CApi {
  /** A zeroed matrix; null if it cannot be created. */
  matrixCreate(height: number, width: number, useGpu?: boolean): CMatrix | null;
  /** An empty CSR matrix with room for `nnz` entries; null if it cannot be created. A binary one has no values. */
  matrixCreateSparse(height: number, width: number, nnz: number, isBinary?: boolean, useGpu?: boolean): CMatrix | null;
  /** A handle with no matrix. */
  matrixCreateNone(): CMatrix;
  matrixDestroy(handle: Handle): Status;
  matrixSetRow(handle: Handle, row: number, values: Pointer<HostData>): Status;
  matrixGetRow(handle: Handle, row: number, into: Pointer<TypedArray>): Promise<Status>;
  /** Overwrites every element, in row-major order. */
  matrixSetValue(handle: Handle, values: Pointer<HostData>): Status;
  matrixGetValue(handle: Handle, into: Pointer<TypedArray>): Promise<Status>;
  /** Fills `shape.height` and `shape.width`. */
  matrixGetShape(handle: Handle, shape: Pointer<{ height?: number; width?: number }>): Status;
  /** Replaces a sparse matrix's entries: `rows` has `height + 1` offsets into `columns` and `values`. */
  matrixSparseCopyFrom(
    handle: Handle,
    rows: Pointer<SparseOptions['indptr']>,
    columns: Pointer<SparseOptions['indices']>,
    values?: Pointer<HostData>,
  ): Status;
  /** What was thrown inside the last call that failed that way, which says more than its status. */
  readonly lastError: unknown;
}

const matrixOf = (handle: Handle) =>
  handle instanceof CMatrix && !handle.matrix?.disposed ? handle.matrix : undefined;
const deviceOf = (useGpu: boolean | undefined) => (useGpu ? 'gpu' : 'cpu');

/** The C API over a runtime, or over a scope. */
export function createCApi(rt: Workspace): CApi {
  let lastError: unknown;
  const failed = (error: unknown) => statusOf((lastError = error));

  function create(make: () => CMatrix): CMatrix | null {
    try {
      return make();
    } catch (error) {
      lastError = error;
      return null;
    }
  }

  function attempt(work: () => unknown): Status {
    try {
      work();
      return Status.NO_ERROR;
    } catch (error) {
      return failed(error);
    }
  }

  /** Runs `use` if there are a dense matrix and an array to run it on. */
  function dense<Data, Result>(handle: Handle, data: Pointer<Data>, use: (matrix: MatrixHandle, data: Data) => Result) {
    const matrix = matrixOf(handle);
    if (!matrix || data === null || data === undefined) return Status.NULLPTR;
    return matrix instanceof MatrixHandle ? use(matrix, data) : Status.NOT_SUPPORTED;
  }

  const finished = (read: Promise<unknown>) => read.then(() => Status.NO_ERROR, failed);

  return {
    matrixCreate: (height, width, useGpu) =>
      create(() => new CMatrix(rt.matrix(height, width, { device: deviceOf(useGpu) }))),
    matrixCreateSparse(height, width, nnz, isBinary, useGpu) {
      if (!Number.isInteger(nnz) || nnz < 0) return null;
      return create(() => {
        const empty = { indptr: new Int32Array(height + 1), indices: [], dtype: 'float32' } as const;
        const matrix = rt.sparse({ ...empty, format: 'csr', shape: [height, width], device: deviceOf(useGpu) });
        return new CMatrix(matrix, { capacity: nnz, binary: Boolean(isBinary) });
      });
    },
    matrixCreateNone: () => new CMatrix(undefined),
    matrixDestroy(handle) {
      if (!(handle instanceof CMatrix) || handle.destroyed) return Status.NULLPTR;
      handle.destroyed = true;
      return attempt(() => handle.matrix?.dispose());
    },
    matrixSetRow: (handle, row, values) => dense(handle, values, (m, data) => attempt(() => m.setRow(row, data))),
    matrixGetRow: async (handle, row, into) => dense(handle, into, (m, data) => finished(m.getRow(row, data))),
    matrixSetValue: (handle, values) => dense(handle, values, (m, data) => attempt(() => m.setValue(data))),
    matrixGetValue: async (handle, into) => dense(handle, into, (m, data) => finished(m.getValue(data))),
    matrixGetShape(handle, shape) {
      const matrix = matrixOf(handle);
      if (!matrix || !shape) return Status.NULLPTR;
      return attempt(() => ([shape.height, shape.width] = matrix.shape));
    },
    matrixSparseCopyFrom(handle, indptr, indices, given) {
      const old = matrixOf(handle);
      if (!handle || !old || !indptr || !indices) return Status.NULLPTR;
      if (!(old instanceof SparseMatrix) || !handle.sparse) return Status.NOT_SUPPORTED;
      const values = handle.sparse.binary ? undefined : (given ?? null);
      if (values === null) return Status.NULLPTR;
      if (indices.length > handle.sparse.capacity) return Status.OUT_OF_RANGE;
      const { format, shape, dtype, device } = old;
      return attempt(() => {
        handle.matrix = rt.sparse({ format, shape, indptr, indices, values, dtype, device });
        old.dispose();
      });
    },
    get lastError() {
      return lastError;
    },
  };
}
