import type { DType } from '../dtype/table.js';
import { sizeOf, type Shape, type TensorSpec } from './shapes.js';

/** The strides, in elements, of a row-major tensor. */
export function rowMajorStrides(shape: Shape): number[] {
  return shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
}

/** Where a tensor's elements lie in its storage. Strides and offset count elements. Immutable. */
export class Layout implements TensorSpec {
  readonly shape: Shape;
  readonly strides: readonly number[];
  readonly offset: number;
  readonly size: number;
  /** True when the elements follow each other in row-major order. */
  readonly contiguous: boolean;
  /** Equal for equal layouts. */
  readonly key: string;

  constructor(
    readonly dtype: DType,
    shape: Shape,
    strides?: readonly number[],
    offset = 0,
  ) {
    const rowMajor = rowMajorStrides(shape);
    this.shape = Object.freeze([...shape]);
    this.size = sizeOf(shape);
    this.strides = Object.freeze(strides && this.size ? [...strides] : rowMajor);
    this.offset = this.size ? offset : 0;
    this.contiguous = shape.every((length, axis) => length === 1 || this.strides[axis] === rowMajor[axis]);
    this.key = [dtype, shape, this.strides, this.offset].join(' ');
  }

  /** True when several indices lead to one element, as in a broadcast view. */
  get repeats(): boolean {
    return this.size > 0 && this.shape.some((length, axis) => length > 1 && this.strides[axis] === 0);
  }
}
