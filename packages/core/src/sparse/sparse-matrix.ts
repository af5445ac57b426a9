import { Layout, OpyardError, describeValue, formatSpec, sameShape } from '@opyard/compiler';
import type { DType, SparseFormat, TensorSpec } from '@opyard/compiler';
import { Tensor } from '../tensor/tensor.js';
import { partsOfStructure } from './structure.js';

/** A sparse matrix's entries, grouped by row or by column. */
export interface SparseLines {
  /** Line `i` has the entries from `indptr[i]` up to `indptr[i + 1]`. */
  readonly indptr: Tensor;
  /** Each entry's position along its line. */
  readonly indices: Tensor;
  /** Where each entry is in `values`; undefined if they are in the same order. */
  readonly order: Tensor | undefined;
  /** No line has more entries than this. It is a power of two, and part of the call's signature. */
  readonly longest: number;
}

/** A matrix in compressed rows or columns: what `rt.sparse` gives. Its structure is fixed, its values are not. */
export class SparseMatrix implements TensorSpec, Disposable {
  readonly shape: readonly [rows: number, columns: number];
  /** @internal The layout that it would have if it were dense. */
  readonly layout: Layout;
  /** @internal Equal for matrices that a kernel can treat alike. */
  readonly key: string;
  /** int32, and only to be read. */
  readonly indptr: Tensor;
  /** int32, and only to be read. */
  readonly indices: Tensor;
  /** One value for each entry, in the order of `indices`. */
  readonly values: Tensor;
  readonly #structure: Tensor;
  readonly #longest: readonly [along: number, across: number];
  readonly #crossing: SparseLines;

  /** @internal Disposing it disposes `structure` and `values`, which frees them unless they are views. */
  constructor(
    readonly format: SparseFormat,
    shape: readonly [number, number],
    structure: Tensor,
    values: Tensor,
    [along, across]: readonly [number, number],
  ) {
    this.layout = new Layout(values.dtype, shape);
    this.shape = this.layout.shape as typeof shape;
    this.values = values;
    this.#structure = structure;
    this.#longest = [roundedUp(along), roundedUp(across)];
    this.key = [format, shape, values.layout.key, this.#longest].join(' ');
    const major = format === 'csr' ? 0 : 1;
    const parts = partsOfStructure({ lines: shape[major], across: shape[1 - major]!, nnz: values.size });
    this.indptr = structure.slice(parts.indptr);
    this.indices = structure.slice(parts.indices);
    this.#crossing = {
      indptr: structure.slice(parts.crossIndptr),
      indices: structure.slice(parts.crossIndices),
      order: structure.slice(parts.order),
      longest: this.#longest[1],
    };
  }

  get dtype(): DType {
    return this.values.dtype;
  }
  get device(): string {
    return this.values.device;
  }
  /** The number of stored entries. */
  get nnz(): number {
    return this.values.size;
  }
  /** Marks it as sparse where it stands for a {@link TensorSpec}. */
  get sparse(): this {
    return this;
  }
  get disposed(): boolean {
    return this.#structure.disposed || this.values.disposed;
  }

  /** The transpose, as a view in the other format. */
  get T(): SparseMatrix {
    const [format, [rows, columns]] = [this.format === 'csr' ? ('csc' as const) : ('csr' as const), this.shape];
    return new SparseMatrix(format, [columns, rows], this.#structure.slice(), this.values.slice(), this.#longest);
  }

  /** A view with the same entries and other values, such as those that SampledMatMul gives. It borrows them. */
  withValues(values: Tensor): SparseMatrix {
    if (!(values instanceof Tensor)) {
      throw new OpyardError('BAD_ARGUMENT', `withValues takes a tensor, not ${describeValue(values)}.`);
    }
    if (!sameShape(values.shape, [this.nnz])) {
      const reason = `${formatSpec(this)} needs values of shape [${this.nnz}], not ${formatSpec(values)}.`;
      throw new OpyardError('SHAPE_MISMATCH', reason);
    }
    if (values.storage.place !== this.#structure.storage.place) {
      throw new OpyardError(
        'DEVICE_MISMATCH',
        `The values must be on this runtime's ${this.device}, as the matrix is.`,
      );
    }
    return new SparseMatrix(this.format, this.shape, this.#structure.slice(), values.slice(), this.#longest);
  }

  /** For kernels: the entries by row (axis 0) or by column (axis 1), whatever the format. */
  lines(axis: 0 | 1): SparseLines {
    if ((axis === 0) !== (this.format === 'csr')) return this.#crossing;
    return { indptr: this.indptr, indices: this.indices, order: undefined, longest: this.#longest[0] };
  }

  /** A copy on the given device. */
  async to(device: string): Promise<SparseMatrix> {
    const copies = await Promise.allSettled([this.#structure.to(device), this.values.to(device)]);
    const [structure, values] = copies.map((copy) => (copy.status === 'fulfilled' ? copy.value : undefined));
    if (structure && values) return new SparseMatrix(this.format, this.shape, structure, values, this.#longest);
    (structure ?? values)?.dispose();
    throw copies.find((copy) => copy.status === 'rejected')!.reason;
  }

  /** Frees it, or for a view ends that handle. Safe to repeat. */
  dispose(): void {
    this.#structure.dispose();
    this.values.dispose();
  }
  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return `SparseMatrix ${formatSpec(this)} with ${this.nnz} entries on ${this.device}`;
  }
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  /** @internal The tensors that hold it. */
  get parts(): Tensor[] {
    return [this.#structure, this.values];
  }
}

const roundedUp = (count: number) => 2 ** Math.ceil(Math.log2(count || 1));
