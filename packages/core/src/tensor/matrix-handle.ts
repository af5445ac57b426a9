import { OpyardError, type TypedArray } from '@opyard/compiler';
import type { HostData } from './host-data.js';
import { Tensor } from './tensor.js';

/** A tensor of rank 2 with accessors by row: what `rt.matrix` gives. */
export class MatrixHandle extends Tensor {
  get height(): number {
    return this.shape[0]!;
  }
  get width(): number {
    return this.shape[1]!;
  }

  /** Overwrites one row with `width` values. */
  setRow(row: number, values: HostData): void {
    this.#row(row).write(values);
  }
  /** One row, in a new typed array or in `into`. */
  async getRow(row: number, into?: TypedArray): Promise<TypedArray> {
    return into === undefined ? this.#row(row).read() : this.#row(row).read(into);
  }
  /** Overwrites every element, in row-major order. */
  setValue(values: HostData): void {
    this.write(values);
  }
  /** Every element in row-major order, in a new typed array or in `into`. */
  getValue(into?: TypedArray): Promise<TypedArray> {
    return into === undefined ? this.read() : this.read(into);
  }

  #row(row: number): Tensor {
    if (Number.isInteger(row) && row >= 0 && row < this.height) return this.slice(row);
    throw new OpyardError('OUT_OF_RANGE', `Row ${row} is outside a matrix of ${this.height} rows.`);
  }
}
