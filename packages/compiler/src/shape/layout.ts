import { bytesOf, type DType } from '../dtype/table.js';
import { sizeOf, type Shape, type TensorSpec } from './shapes.js';

/** The strides, in elements, of a row-major tensor. */
export function rowMajorStrides(shape: Shape): number[] {
  const strides = [...shape];
  for (let axis = shape.length - 1, stride = 1; axis >= 0; stride *= shape[axis--]!) strides[axis] = stride;
  return strides;
}

/** Where a tensor's elements lie in its storage. Strides and offset count elements. Immutable. */
export class Layout implements TensorSpec {
  readonly shape: Shape;
  readonly strides: readonly number[];
  readonly offset: number;
  readonly size: number;
  /** The bytes that the elements take when they are packed. */
  readonly bytes: number;
  /** True when the elements follow each other in row-major order. */
  readonly contiguous: boolean;
  #key: string | undefined;

  constructor(
    readonly dtype: DType,
    shape: Shape,
    strides?: readonly number[],
    offset = 0,
  ) {
    const rowMajor = rowMajorStrides(shape);
    this.size = sizeOf(shape);
    this.bytes = this.size * bytesOf(dtype);
    const given = this.size ? strides : undefined;
    this.contiguous = !given || shape.every((length, axis) => length === 1 || given[axis] === rowMajor[axis]);
    this.shape = Object.freeze([...shape]);
    this.strides = Object.freeze(given ? [...given] : rowMajor);
    this.offset = this.size ? offset : 0;
  }

  /** Equal for equal layouts. */
  get key(): string {
    if (this.#key !== undefined) return this.#key;
    const { dtype, shape, strides, offset } = this;
    let key = `${dtype} ${offset}`;
    for (let axis = 0; axis < shape.length; axis++) key += ` ${shape[axis]}:${strides[axis]}`;
    return (this.#key = key);
  }

  /** True when several indices lead to one element, as in a broadcast view. */
  get repeats(): boolean {
    return this.size > 0 && this.shape.some((length, axis) => length > 1 && this.strides[axis] === 0);
  }
}
