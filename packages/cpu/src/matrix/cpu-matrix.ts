import { OpyardError, castScalar, formatSpec, isHalf, isInteger, kindOf, storageArrayOf } from '@opyard/core';
import { decodeArray, encodeArray, type Tensor, type TypedArray } from '@opyard/core';
import { AbstractMatrix } from 'ml-matrix';

declare module '@opyard/core/extensions' {
  interface MatrixTypes {
    cpu: CpuMatrix;
  }
}

// ml-matrix declares the size as constructor arguments of a class whose real constructor takes none.
const Base = AbstractMatrix as unknown as abstract new () => AbstractMatrix;

/** An ml-matrix matrix over the memory of a rank 2 CPU tensor. Values are stored as Cast would store them. */
export class CpuMatrix extends Base {
  override readonly rows: number;
  override readonly columns: number;
  readonly #cells: TypedArray;

  /** `bytes` is the tensor's whole storage. */
  constructor(
    readonly tensor: Tensor,
    bytes: Uint8Array,
  ) {
    super();
    const { dtype, shape } = tensor;
    if (kindOf(dtype) === 'complex' || dtype.endsWith('int64')) {
      const reason = `A CpuMatrix holds JavaScript numbers, which cannot hold ${dtype}. Use array('cpu'), or cast it.`;
      throw new OpyardError('DTYPE_MISMATCH', reason);
    }
    [this.rows, this.columns] = shape as [number, number];
    const Cells = storageArrayOf(dtype);
    this.#cells = new Cells(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / Cells.BYTES_PER_ELEMENT));
  }

  get height(): number {
    return this.rows;
  }
  get width(): number {
    return this.columns;
  }

  override get(row: number, column: number): number {
    const cell = this.#cells[this.#index(row, column)] as number;
    const { dtype } = this.tensor;
    return isHalf(dtype) ? (decodeArray(Uint16Array.of(cell), dtype)[0] as number) : cell;
  }

  override set(row: number, column: number, value: number): this {
    const { dtype } = this.tensor;
    if (isHalf(dtype)) value = encodeArray(Float64Array.of(value), dtype)[0] as number;
    else if (dtype === 'bool' || isInteger(dtype)) value = Number(castScalar(value, dtype));
    this.#cells[this.#index(row, column)] = value;
    return this;
  }

  #index(row: number, column: number): number {
    const { tensor } = this;
    if (tensor.disposed)
      throw new OpyardError('DISPOSED', `The ${formatSpec(tensor)} tensor of this matrix has been disposed.`);
    if (row >>> 0 !== row || row >= this.rows || column >>> 0 !== column || column >= this.columns) {
      throw new OpyardError(
        'OUT_OF_RANGE',
        `[${row}, ${column}] is outside a matrix of ${this.rows} by ${this.columns}.`,
      );
    }
    return tensor.offset + row * tensor.strides[0]! + column * tensor.strides[1]!;
  }
}
