import { OpyardError, checkShape, describeValue, formatSpec, sameShape } from '@opyard/compiler';
import type { DType, Shape, SparseFormat } from '@opyard/compiler';
import type { TensorMaker } from '../tensor/home.js';
import type { HostData } from '../tensor/host-data.js';
import { checkKeys } from '../tensor/options.js';
import type { Tensor } from '../tensor/tensor.js';
import { SparseMatrix } from './sparse-matrix.js';
import { buildStructure, checkIndexData, partsOfStructure, type IndexData } from './structure.js';

/** What `sparse` takes: a matrix as SciPy's `csr_array` and `csc_array` hold it. */
export interface SparseOptions {
  readonly format: SparseFormat;
  readonly shape: Shape;
  /** Row `i` (column, for 'csc') has the entries from `indptr[i]` up to `indptr[i + 1]`. */
  readonly indptr: IndexData;
  /** Each entry's column (row, for 'csc'). They need not be sorted, and repeated entries add up. */
  readonly indices: IndexData;
  /** Left out, every entry is 1, as a bool unless `dtype` is given, so that a product has its dense factor's dtype. */
  readonly values?: HostData | undefined;
  readonly dtype?: DType | undefined;
  readonly device?: string | undefined;
}

const KEYS = ['format', 'shape', 'indptr', 'indices', 'values', 'dtype', 'device'];
/** Kernels index the structure with int32. */
const MAX_WORDS = 2 ** 30;

/** Validates a sparse matrix on the host, and copies it to a device. */
export function createSparse(maker: TensorMaker, options: SparseOptions): SparseMatrix {
  const { format, dtype, device } = checkKeys(options, KEYS);
  if (format !== 'csr' && format !== 'csc') {
    throw new OpyardError('BAD_ARGUMENT', `A sparse format is 'csr' or 'csc', not ${describeValue(format)}.`);
  }
  const shape = checkShape(options.shape) as [number, number];
  if (shape.length !== 2)
    throw new OpyardError('SHAPE_MISMATCH', `A sparse matrix has 2 axes, not [${String(shape)}].`);
  const [indptr, indices] = [checkIndexData('indptr', options.indptr), checkIndexData('indices', options.indices)];
  const [lines, across] = format === 'csr' ? shape : [shape[1], shape[0]];
  if (indptr.length !== lines + 1) {
    const needs = `${lines + 1} numbers, one more than the ${format === 'csr' ? 'rows' : 'columns'}`;
    throw new OpyardError('SHAPE_MISMATCH', `'indptr' needs ${needs}, but has ${indptr.length}.`);
  }
  const extent = { lines, across, nnz: indices.length };
  if (partsOfStructure(extent).length > MAX_WORDS) {
    throw new OpyardError('LIMIT', "A sparse matrix's rows, columns and 3 times its entries must sum to under 2^30.");
  }
  const { words, longest } = buildStructure(extent, indptr, indices);
  const values = options.values === undefined ? ones() : maker.tensor(options.values, { dtype, device });
  try {
    if (!sameShape(values.shape, [extent.nnz])) {
      throw new OpyardError('SHAPE_MISMATCH', `${extent.nnz} indices need as many values, not ${formatSpec(values)}.`);
    }
    return new SparseMatrix(format, shape, maker.tensor(words, { device }), values, longest);
  } catch (error) {
    values.dispose();
    throw error;
  }

  function ones(): Tensor {
    using flags = maker.tensor(new Uint8Array(extent.nnz).fill(1), { dtype: 'bool', device });
    return flags.cast(dtype ?? 'bool');
  }
}
